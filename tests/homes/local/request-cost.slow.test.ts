import { expect, test } from 'vitest';
import { Lull } from '../../../bot/homes/local/lull.ts';
import { createRouter } from '../../../bot/planner/router/create-router.ts';
import { sharedProbeBot } from '../../support/bot.ts';

const operations: string[] = [];
const embedded: { texts: string[]; after: string[] }[] = [];
const bot = await sharedProbeBot({
  model: ({ results }) => (results.length > 0 ? { text: 'Read.' } : { calls: [{ skill: 'probe_read' }] }),
  adapt(parts) {
    const send = parts.dynamo.send.bind(parts.dynamo);
    parts.dynamo.send = (command, ...rest) => {
      const { TableName = 'state', Key, Item, ExpressionAttributeValues: values } = command.input;
      const types = Item?.entries ? JSON.parse(Item.entries.S).map(({ type }) => type) : '';
      operations.push(
        `${command.constructor.name} ${TableName} ${(Key ?? Item)?.pk?.S ?? values?.[':run']?.S ?? types}`,
      );
      return send(command, ...rest);
    };
    async function embed(texts, purpose) {
      if (purpose === 'request') embedded.push({ texts, after: [...operations] });
      return texts.map(({ length }) => Float32Array.of(Math.cos(length), Math.sin(length)));
    }
    return { ...parts, createRouter: (tools) => createRouter(tools, { embedder: { model: 'test', embed } }) };
  },
});

async function ask() {
  const { run } = await bot.ask('read the gauge');
  await bot.finished(run);
  await bot.local.driver.idle();
  return run;
}

test('a request is stored once, though Slack sends it twice', async () => {
  await ask();
  operations.length = 0;
  await ask();
  expect(operations.filter((it) => it === 'PutItemCommand journal requested')).toHaveLength(1);
  expect(operations.filter((it) => it === 'PutItemCommand state open')).toHaveLength(1);
});

test('a warm request of one call is six appends to its journal, and one message with no edit', async () => {
  await ask();
  operations.length = 0;
  const slackCalls = bot.slack.calls().length;
  await ask();
  const writes = operations.filter((it) => /^PutItemCommand (journal|state open)/.test(it));
  expect(writes.map((it) => it.split(' ').at(-1))).toEqual([
    'open',
    'requested',
    'leased,admitted,gathered',
    'routed,planned,steps_added,step_claimed',
    'step_returned',
    'planned,ended,posting',
    'posted,parked',
  ]);
  const methods = bot.slack
    .calls()
    .slice(slackCalls)
    .map(({ method }) => method);
  expect(methods.filter((it) => it.startsWith('chat.'))).toEqual(['chat.postMessage']);
});

test('an idle bot embeds a request once, while it is still being stored', async () => {
  await ask();
  operations.length = 0;
  embedded.length = 0;
  await ask();
  expect(embedded.map(({ texts }) => texts)).toEqual([['read the gauge']]);
  expect(embedded[0].after.join()).not.toContain('requested');
});

test('a busy bot embeds a request once it is let in, while its admission is still to be stored', async () => {
  const slow = await bot.command('/skill run probe.read ms=500');
  operations.length = 0;
  embedded.length = 0;
  await ask();
  expect(embedded[0].after.join()).toContain('requested');
  expect(embedded[0].after.join()).not.toContain('gathered');
  await bot.finished(slow);
});

test("a follow-up reads its thread's older runs once, however many rounds it takes", async () => {
  const first = await bot.ask('read the gauge');
  const followUp = async () => {
    await bot.local.driver.idle();
    operations.length = 0;
    await bot.finished((await bot.ask('read it again', { threadTs: first.ts })).run);
  };
  await followUp();
  await followUp();
  expect(operations.filter((it) => it === `QueryCommand journal ${first.run}`)).toHaveLength(1);
});

test('the tokens that were counted in memory are all stored by a restart', async () => {
  const tokensOf = async (run) =>
    (await bot.view(run)).rounds.reduce((sum, it) => sum + it.tokens.prompt + it.tokens.completion, 0);
  const stored = async () => {
    await bot.restart();
    return bot.local.engine.state.get(`tokens#${new Date().toISOString().slice(0, 10)}`, 'workspace');
  };
  const before = (await stored()) ?? 0;
  const spent = await Promise.all(Array.from({ length: 5 }, () => ask().then(tokensOf)));
  expect(await stored()).toBe(before + spent.reduce((a, b) => a + b));
});

test('the answer does not wait for the last edit of the receipt', async () => {
  bot.slack.failNext('chat.update', { retryAfter: 3_600, times: 100 });
  const run = await bot.command('/skill run probe.read');
  expect((await bot.finished(run)).reply).toBe('It worked.');
  bot.slack.clearFaults();
});

test('work waits for the requests that are being acknowledged, and for nothing else', async () => {
  const lull = new Lull();
  const order = [];
  let acknowledge;
  lull.during(new Promise((resolve) => (acknowledge = resolve))).then(() => order.push('acknowledged'));
  const waiting = lull.wait().then(() => order.push('worked'));
  await new Lull().wait();
  acknowledge();
  await waiting;
  expect(order).toEqual(['acknowledged', 'worked']);
});

test("a server's request is routed by its words while the embedding model loads, and by meaning from then on", async () => {
  let load;
  let isCold = true;
  const loaded = new Promise((resolve) => (load = resolve)).then(() => (isCold = false));
  const embed = (texts) =>
    loaded.then(() => texts.map(({ length }) => Float32Array.of(Math.cos(length), Math.sin(length))));
  const embedder = { model: 'test', isCold: () => isCold, embed };
  const router = createRouter([{ id: 'a.read', domain: 'a', description: 'Reads.' }], {
    embedder,
    waitsWhenCold: false,
  });
  const method = async () => (await router.shortlist({ text: 'read' })).method;
  expect(await method()).toBe('lexical');
  load();
  await expect.poll(method).toBe('hybrid');
});
