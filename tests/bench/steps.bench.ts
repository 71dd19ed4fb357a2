/** The engine's time per step, against a bare loop of two synced conditional puts and one Invoke on the same parts. */
import { join } from 'node:path';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { pino } from 'pino';
import { stringify } from 'yaml';
import { openRun } from '../../bot/engine/record/open-run.ts';
import { newRunId } from '../../bot/engine/record/request.ts';
import { loadRun } from '../../bot/engine/record/run-log.ts';
import { openLocalBot } from '../../bot/homes/local/local-bot.ts';
import { readSettings } from '../../bot/homes/local/settings.ts';
import { probeFolder } from '../support/probes.ts';
import { against, median, timeMs } from './figures.ts';

const stepsOf = (count: number, step: (index: number) => object) =>
  stringify({
    steps: Array.from({ length: count }, (_, index) => ({ name: `s${index}`, skill: 'probe.read', ...step(index) })),
  });
const serial = (count: number) => stepsOf(count, (index) => ({ needs: index > 0 ? [`s${index - 1}`] : [] }));
const parallel = (count: number) => stepsOf(count, () => ({ input: { ms: 1_000 } }));
const folder = probeFolder({
  templates: { serial_10: serial(10), serial_400: serial(400), parallel_1: parallel(1), parallel_20: parallel(20) },
});

let parts;
const env = {
  PATH: process.env.PATH,
  SKILLHAND_DIR: folder.dir,
  SKILLHAND_DATA_DIR: join(folder.dir, 'data'),
  SKILLHAND_EMBEDDINGS: 'off',
};
const bot = await openLocalBot({
  settings: readSettings(env),
  log: pino({ level: 'silent' }),
  role: 'command',
  adapt: (given) => (parts = given),
});

/** From the request's first write until the run has ended and is indexed. */
async function engineMs(template: string) {
  const id = newRunId();
  const request = {
    via: 'cli',
    user: 'operator',
    channel: 'cli',
    ask: { kind: 'template', template, input: {} },
    attachments: [],
  };
  const ms = await timeMs(() => openRun(bot.engine, id, request).then(() => bot.driver.idle()));
  if ((await loadRun(bot.engine.journal, id)).outcome?.status !== 'completed')
    throw new Error(`${template} did not complete.`);
  return ms;
}

function bareMs(count: number) {
  const run = newRunId();
  const skill = bot.engine.catalog().registry.resolve('probe.read');
  const put = (seq: number, body: unknown) => {
    const Item = { run: { S: run }, seq: { N: String(seq) }, body: { S: JSON.stringify(body) } };
    return parts.dynamo.send(
      new PutItemCommand({ TableName: parts.tables.journal, Item, ConditionExpression: 'attribute_not_exists(seq)' }),
    );
  };
  return timeMs(async () => {
    for (let step = 0; step < count; step++) {
      const event = {
        op: 'run',
        input: {},
        context: { run_id: run, deadline: new Date(Date.now() + 30_000).toISOString() },
      };
      await put(2 * step, event);
      await put(2 * step + 1, await parts.invoke(skill, event));
    }
  });
}

await engineMs('serial_400');
await bareMs(400);
for (const [count, rounds] of [
  [10, 41],
  [400, 7],
]) {
  const [engine, bare] = [[], []];
  for (let round = 0; round < rounds; round++) {
    engine.push((await engineMs(`serial_${count}`)) / count);
    bare.push((await bareMs(count)) / count);
  }
  const figures = `${median(engine).toFixed(2)} ms a step, bare loop ${median(bare).toFixed(2)} ms`;
  console.log(`${count} serial steps: ${figures}: ${against(median(engine) / median(bare), 1.3)}`);
}

for (let warming = 0; warming < 3; warming++) await engineMs('parallel_20');
const [one, twenty] = [await engineMs('parallel_1'), await engineMs('parallel_20')];
console.log(
  `20 parallel one-second steps: ${twenty.toFixed(0)} ms, one alone ${one.toFixed(0)} ms: ${against(twenty / one, 1.5)}`,
);
await bot.close();
folder.remove();
