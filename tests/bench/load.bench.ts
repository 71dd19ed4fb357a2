/** 2,000 requests from 200 users on loopback, with faults in Slack, the model, the store and the skills. */
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { startFakeSlack, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { startScriptedModel } from '../../bot/workbench/testing/index.ts';
import { cli } from '../support/cli.ts';
import { probe, probeFolder } from '../support/probes.ts';
import { against, median, percentile, timeMs } from './figures.ts';

const REQUESTS = Number(process.argv[2] ?? 2_000);
const FAULT_RATE = 0.1;
const WRITE_LIMIT = 3;
const WRITE_MS = 250;

let faultRate = 0;
const isUnlucky = () => Math.random() < faultRate;
const oneOf = (choices) => choices[Math.floor(Math.random() * choices.length)];

const model = await startScriptedModel(({ messages, results }) => {
  model.requests.length = 0;
  if (isUnlucky()) return oneOf([{ status: 500 }, { status: 429 }, { fault: 'drop' }, { body: 'nonsense' }]);
  if (results.length > 0) return { text: 'That is done.' };
  const { text } = messages.findLast(({ role }) => role === 'user');
  if (text.includes('tarpit')) return { calls: [{ skill: 'probe_tarpit', input: { fault: 'hang' } }] };
  const input = {
    ms: text.includes('entry') ? WRITE_MS : 20,
    fault: isUnlucky() ? oneOf([500, 'crash', 'garbage']) : undefined,
    times: 1,
  };
  return { calls: [{ skill: text.includes('entry') ? 'probe_write' : 'probe_read', input }] };
});
const folder = probeFolder({
  config: { breaker: {}, limits: {} },
  files: {
    'skills/probe/write/skill.yaml': probe('Writes an entry.', {
      effect: 'reversible',
      keywords: ['entry'],
      concurrency: WRITE_LIMIT,
    }),
    'skills/probe/tarpit/skill.yaml': probe('Sinks in the tarpit.', { timeout_ms: 600_000, concurrency: 5 }),
  },
});
const slack = await startFakeSlack({ retryDelaysMs: [0, 500, 2_000] });
const users = Array.from({ length: 200 }, (_, index) => slack.addUser({ name: `user${index}` }));
const env = {
  ...folder.env,
  PORT: '0',
  SKILLHAND_DIR: folder.dir,
  SKILLHAND_DATA_DIR: join(folder.dir, 'data'),
  SKILLHAND_EMBEDDINGS: 'off',
  SKILLHAND_MODEL: 'scripted',
  OPENAI_BASE_URL: model.url,
  SLACK_API_URL: slack.apiUrl,
  SLACK_BOT_TOKEN: slack.botToken,
  SLACK_SIGNING_SECRET: slack.signingSecret,
};
const bot = fork(new URL('faulty-bot.ts', import.meta.url), {
  env: { ...process.env, ...env },
  execArgv: [...process.execArgv, '--expose-gc'],
});
slack.connect(`${(await once(bot, 'message'))[0]}/slack/events`);
const tellBot = async (message) => bot.send(message) && (await once(bot, 'message'))[0];

/** Each run's requester and answers. A requester approves, accepts a reading, and skips what is unknown, clicking again if a click fails. */
const runs = new Map();
slack.workspace.on('post', async (message) => {
  const { run, key = '' } = message.metadata?.event_payload ?? {};
  if (key.startsWith('answer')) entryOf(run).answers.push(message);
  if (!key.startsWith('prompt') || !textOf(message).includes('[')) return;
  const click = {
    message,
    user: slack.workspace.find({ ...message, ts: message.thread_ts }).user,
    label: ['Approve', 'Run it'].find((it) => textOf(message).includes(`[${it}]`)) ?? 'Skip',
  };
  for (let tries = 0; tries < 20 && (await slack.click(click)).status !== 200; tries++) await sleep(200);
});
const entryOf = (run: string) => runs.get(run) ?? runs.set(run, { answers: [] }).get(run);

async function request(text: string, index: number) {
  const said = await slack.say({ user: users[index % users.length], channel: 'dm', text });
  const entry = entryOf(runIdOf(said.channel, said.ts));
  entry.isAcknowledged = (await said.settled).status === 200;
  if (index % 10 === 0) await slack.deliver(said.payloads[0], { retryNum: 1 });
  for (let waitedMs = 0; entry.isAcknowledged && entry.answers.length === 0 && waitedMs < 120_000; waitedMs += 10)
    await sleep(10);
  if (entry.isAcknowledged && entry.answers.length === 0)
    console.log(`Late:\n${slack.thread(said.channel, said.ts).map(textOf).join('\n')}`);
}

async function setFaults(rate: number) {
  faultRate = rate;
  slack.failRandomly({ rate, seed: 1 });
  await tellBot({ faultRate: rate });
}

await setFaults(FAULT_RATE);
const heapsMb = [];
const send = async (index: number) => {
  await request(index % 4 === 0 ? 'write an entry' : 'read the gauge', index);
  if (index % 250 === 0) console.error(`${index} of ${REQUESTS}, at ${process.uptime().toFixed(0)} s`);
  if (index % Math.ceil(REQUESTS / 20) === 0) heapsMb.push((await tellBot({})).heapUsed / 2 ** 20);
};
const loadMs = await timeMs(() => pLimit(40).map(Array(REQUESTS).keys(), send));
await setFaults(0);
await tellBot({ settle: true });

const acknowledged = [...runs.values()].filter(({ isAcknowledged }) => isAcknowledged);
const writes = folder.ledger().filter(({ op, context }) => op === 'run' && context.step.startsWith('write'));
const figures = {
  acknowledged: acknowledged.length,
  unanswered: acknowledged.filter(({ answers }) => answers.length === 0).length,
  answeredTwice: [...runs.values()].filter(({ answers }) => answers.length > 1).length,
  effects: writes.length,
  doubledEffects: writes.length - new Set(writes.map(({ context }) => context.idempotency_key)).size,
  mostAtOnce: Math.max(
    // A call that was planned by keywords, when the model had failed, has no `ms` and ends at once.
    ...writes.map(
      ({ at }) => writes.filter((other) => other.at <= at && at < other.at + (other.input.ms ?? 0) - 1).length,
    ),
  ),
  verifyExit: (await cli(['audit', 'verify'], env)).status,
};
console.log(`${REQUESTS} requests in ${(loadMs / 1000).toFixed(0)} s`, figures);
const quarter = (from: number) =>
  median(heapsMb.slice(Math.floor(heapsMb.length * from), Math.floor(heapsMb.length * (from + 0.25)))).toFixed(1);
console.log(`Heap after collection: ${quarter(0.5)} MB in the third quarter, ${quarter(0.75)} MB in the last`);

async function p95Ms() {
  return percentile(
    await pLimit(4).map(Array(400).keys(), (index) => timeMs(() => request('read the gauge', index))),
    0.95,
  );
}
await p95Ms();
const before = await p95Ms();
const stuck = await Promise.all(
  users.slice(0, 30).map((user) => slack.say({ user, channel: 'dm', text: 'sink in the tarpit' })),
);
await sleep(2_000);
const during = await p95Ms();
assert(
  stuck.some(({ channel, ts }) => entryOf(runIdOf(channel, ts)).answers.length === 0),
  'The skill did not stay hung.',
);

// The fake Slack slows as it fills, so the yardstick is the mean of a round before and a round after.
for (const { message, channel, ts } of stuck)
  await slack.say({ user: message.user, channel, threadTs: ts, text: 'cancel' });
for (const { pid } of folder.ledger().filter(({ input }) => input.fault === 'hang')) process.kill(pid, 'SIGKILL');
await tellBot({ settle: true });
const usual = (before + (await p95Ms())) / 2;
const figure = `${usual.toFixed(0)} ms, and ${during.toFixed(0)} ms with one skill hung`;
console.log(`p95 of other requests: ${figure}: ${against(during / usual, 1.2)}`);

bot.disconnect();
await once(bot, 'exit');
await Promise.all([slack.close(), model.close()]);
folder.remove();
assert.deepEqual([figures.unanswered, figures.answeredTwice, figures.doubledEffects, figures.verifyExit], [0, 0, 0, 0]);
assert(figures.mostAtOnce <= WRITE_LIMIT);
