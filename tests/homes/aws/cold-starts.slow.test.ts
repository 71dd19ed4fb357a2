import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { skillSource, userFolder } from '../../support/skill-folder.ts';
import { type AwsCall, startAccount } from './account.ts';

const COUNTER = `
description: 'Counts the walruses on the beach.', keywords: ['walrus', 'count'], patterns: ['count the walruses'],
output: z.object({ calls: z.number() }),
health() { calls += 100; },
run: () => ({ message: 'Counted.', data: { calls: ++calls } }),`;
const CALL = { calls: [{ skill: 'zoo.count' }] };
const callsOnce = ({ results }) => (results.length > 0 ? { text: 'Counted.' } : CALL);

async function start(script = callsOnce, config = '') {
  const { dir } = userFolder({
    'skillhand.yaml': `skills: []\n${config}`,
    'skills/zoo/count/skill.ts': skillSource(COUNTER, 'let calls = 0;'),
    'templates/rounds.yaml': `template: rounds
description: A keeper's day.
steps: [{ name: count, skill: zoo.count, on_error: skip }, { name: feed, skill: zoo.feed }]`,
    'skills/zoo/feed/skill.ts': skillSource("description: 'Feeds the penguins.', patterns: ['feed the penguins'],"),
  });
  const account = await startAccount(dir, script);
  onTestFinished(account.close);
  const sentTo = (name: string) => account.calls.filter((it) => it.operation === name).map(({ input }) => input);
  return Object.assign(account, { sentTo, ops: () => sentTo('zoo.count').map(({ op }) => op) });
}

const isPing = ({ input }: AwsCall) => input.op === 'ping';
const outputOf = (view) => Object.values(view.steps)[0].output;

function clockThatJumps() {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  return (ms: number) => vi.setSystemTime(Date.now() + ms);
}

test('the likely skill is pinged while the model thinks, with nothing of the request, and runs no handler for it', async () => {
  const jump = clockThatJumps();
  const account = await start(async (request) => {
    await vi.waitUntil(() => account.ops().length > 0, { timeout: 10_000 });
    return callsOnce(request);
  });
  expect(outputOf(await account.chat('count the walruses'))).toEqual({ calls: 1 });
  expect(account.sentTo('zoo.count')).toEqual([{ op: 'ping' }, expect.objectContaining({ op: 'run' })]);

  await account.chat('count the walruses');
  jump(600_000);
  await account.chat('count the walruses');
  expect(account.ops(), 'only a function that has been idle is pinged').toEqual(['ping', 'run', 'run', 'ping', 'run']);
});

test('a call waits for its ping, so that it starts no second copy and takes no second place', async () => {
  const account = await start();
  let sentMeanwhile: string[] = [];
  account.intercept = async (call) => {
    if (!isPing(call)) return;
    await vi.waitUntil(() => account.calls.some(({ input }) => JSON.stringify(input).includes('step_claimed')), 10_000);
    await sleep(200);
    sentMeanwhile = account.ops();
  };
  expect(await account.chat('count the walruses')).toMatchObject({ status: 'completed' });
  expect(sentMeanwhile).toEqual(['ping']);
});

test('a skill that the requester may not use is not pinged, even as an optional step of their project', async () => {
  const account = await start(() => ({ text: 'I cannot.' }), 'rules: [{ skills: [zoo.count], deny: [U0MEMBER] }]');
  await account.chat('count the walruses');
  expect((await account.chat('project run rounds')).steps.feed).toMatchObject({ status: 'completed' });
  expect(account.ops()).toEqual([]);
});

test('pings that fail are not tried again, and count in no breaker and no statistics', async () => {
  let isTalk = true;
  const account = await start((request) => (isTalk ? { text: 'Later.' } : callsOnce(request)));
  account.intercept = (call) => (isPing(call) ? ['ServiceException', 500] : undefined);
  for (let count = 0; count < 6; count++) {
    account.goCold();
    await account.chat('count the walruses');
    await vi.waitUntil(() => account.ops().length > count);
  }
  const writes = account.calls.filter(
    ({ operation, input }) => /Put|Update/.test(operation) && /state/.test(input.TableName),
  );
  // The one write is the router's, of the day on which it first saw the skill.
  const aboutSkill = writes.filter((it) => JSON.stringify(it).includes('zoo.count'));
  expect(aboutSkill.map(({ input }) => input.Item.pk.S)).toEqual(['active']);

  isTalk = false;
  expect(await account.chat('count the walruses')).toMatchObject({ status: 'completed' });
  expect(account.ops()).toEqual([...Array(6).fill('ping'), 'run']);
});

test('in a full account a ping is dropped, and no other is sent for a minute', async () => {
  const jump = clockThatJumps();
  const account = await start(() => ({ text: 'Later.' }));
  account.intercept = (call) => (isPing(call) ? ['TooManyRequestsException', 429] : undefined);
  const pinged = () => account.calls.filter(isPing).map(({ operation }) => operation);
  await account.chat('count the walruses');
  await vi.waitUntil(() => pinged().length > 0);
  await account.chat('feed the penguins');
  expect(pinged()).toEqual(['zoo.count']);
  jump(61_000);
  await account.chat('feed the penguins');
  await vi.waitFor(() => expect(pinged()).toEqual(['zoo.count', 'zoo.feed']));
});

const isCharge = ({ operation, input }: AwsCall) => operation === 'PutItem' && input.Item.pk?.S.startsWith('tokens#');
const holdCharges = (until: () => unknown) => async (call: AwsCall) => {
  if (isCharge(call)) await vi.waitUntil(until, 10_000);
  return undefined;
};

test('a skill does not wait for tokens to be counted, and the next turn is still held to them', async () => {
  const account = await start(callsOnce, 'limits: { user_tokens_per_day: 100 }');
  account.intercept = holdCharges(() => account.ops().includes('run'));
  expect(await account.chat('count the walruses')).toMatchObject({ reply: expect.stringContaining('100 tokens') });
  expect(account.model.requests).toHaveLength(1);
});

test('the answer does not wait for tokens to be counted, but the worker does', async () => {
  const talker = await start(() => ({ text: 'Hello there.' }));
  let isReleased = false;
  talker.intercept = holdCharges(() => isReleased);
  const chatting = talker.chat('tell me a tale').then(() => isReleased);
  await vi.waitUntil(() => talker.calls.some(({ operation }) => operation === 'DeleteItem'), 10_000);
  expect(talker.slack.workspace.messages.at(-1)?.text).toContain('Hello there.');
  await sleep(200);
  isReleased = true;
  expect(await chatting, 'the worker stayed until the count was stored').toBe(true);
});

test('a request gives a cold embedder one second, and no other waits for it until it has started', async () => {
  const account = await start();
  let finishStarting: () => void;
  const starting = new Promise<undefined>((resolve) => (finishStarting = () => resolve(undefined)));
  account.intercept = ({ operation }) => (operation === 'embedder' ? starting : undefined);
  for (const _ of [1, 2]) {
    expect(await account.chat('count the walruses')).toMatchObject({
      status: 'completed',
      shortlist: { method: 'lexical' },
    });
  }
  expect(account.sentTo('embedder')).toHaveLength(1);
  expect(account.warnings()).toMatchObject([
    { reason: expect.stringContaining('longer than 1000 ms') },
    { reason: expect.stringContaining('still') },
  ]);

  finishStarting();
  await vi.waitFor(
    async () => expect((await account.chat('count the walruses')).shortlist.method).toBe('hybrid'),
    10_000,
  );
});

test.each([
  ['wakes within ten minutes is called once it has', 590_000, 'completed'],
  ['never wakes fails its step after ten minutes', Infinity, 'failed'],
])('a function in a VPC that %s, and no worker waits for it', async (_, wakesAfterMs, status) => {
  const account = await start();
  let sleptMs = 0;
  const jump = clockThatJumps();
  account.sleep = (ms) => {
    sleptMs += ms;
    jump(ms);
  };
  account.intercept = ({ operation }) =>
    operation === 'zoo.count' && sleptMs < wakesAfterMs ? ['ResourceNotReadyException', 502] : undefined;
  const [step] = Object.values((await account.chat('count the walruses')).steps);
  expect(step).toMatchObject(
    status === 'failed' ? { status, message: expect.stringContaining('waking') } : { status, output: { calls: 1 } },
  );
  expect(Math.round(sleptMs / 60_000)).toBe(10);
});
