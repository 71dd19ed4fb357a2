/**
 * The real `serve`, killed and started again under 2,000 open approvals, against the same with none.
 * `npm run bench -- restart [APPROVALS]`. It reads CPU time from Linux's `/proc`.
 */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { servedBot } from '../support/served.ts';
import { median } from './figures.ts';

const APPROVALS = Number(process.argv[2] ?? 2_000);
const ROUNDS = 5;
/** Whatever a start leaves for later is counted too. */
const AFTERMATH_MS = 5_000;
const TICK_MS = 10;

type Bot = Awaited<ReturnType<typeof servedBot>>;

async function ask(bot: Bot, text: string, key: string, user?) {
  const { channel, ts, settled } = await bot.slack.say({ user, channel: 'dm', text });
  assert.equal((await settled).status, 200);
  const acknowledgedAt = performance.now();
  await bot.slack.waitFor(() => bot.posts(runIdOf(channel, ts), key).length, { timeoutMs: 120_000 });
  return acknowledgedAt;
}

async function restart(bot: Bot) {
  const startedAt = performance.now();
  await bot.start();
  const listeningAt = performance.now();
  const acknowledgedAt = await ask(bot, 'read the gauge', 'answer');
  const answeredAt = performance.now();
  await sleep(AFTERMATH_MS);
  const { pid } = bot.server;
  const [userTicks, systemTicks] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
  const residentKb = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)]));
  await bot.server.stop('SIGKILL');
  return {
    'Start to listening, ms': listeningAt - startedAt,
    'Then the first ack, ms': acknowledgedAt - listeningAt,
    'Then the first answer, ms': answeredAt - listeningAt,
    'CPU until 5 s later, ms': (Number(userTicks) + Number(systemTicks)) * TICK_MS,
    'Resident memory, MB': residentKb / 1024,
  };
}

const [empty, full] = [await servedBot(), await servedBot()];
const users = Array.from({ length: 200 }, (_, index) => full.slack.addUser({ name: `user${index}` }));
await pLimit(8).map(Array(APPROVALS).keys(), (index) =>
  ask(full, 'write an entry', 'prompt', users[index % users.length]),
);
assert.deepEqual(full.folder.calls(), [], 'The writes did not wait for an approval.');
await Promise.all([empty.server.stop(), full.server.stop()]);

const rounds = [];
for (let round = 0; round < ROUNDS; round++) rounds.push([await restart(empty), await restart(full)]);
const rows = Object.keys(rounds[0][0]).map((name) => {
  const [none, many] = [0, 1].map((side) => median(rounds.map((sides) => sides[side][name])));
  return [name, { none: Math.round(none), [`${APPROVALS} open`]: Math.round(many), ratio: +(many / none).toFixed(2) }];
});
console.table(Object.fromEntries(rows));
await Promise.all([empty.close(), full.close()]);
