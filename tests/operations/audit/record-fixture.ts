/**
 * Records real runs as a stored-format fixture: `npx tsx tests/operations/audit/record-fixture.ts NAME`. A fixture stands for data
 * that users have, so add one when a format changes, and never record an old one again.
 */
import { writeFileSync } from 'node:fs';
import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { loadRun } from '../../../bot/engine/record/run-log.ts';
import { steer } from '../../../bot/engine/steer/steer.ts';
import { createKeeper } from '../../../bot/operations/audit/remove.ts';
import { startTestBot } from '../../../bot/workbench/testing/index.ts';
import { probe, probeFolder } from '../../support/probes.ts';
import { collect, exportAll, keeperParts, outlineOf } from './audit-tools.ts';

const templates = {
  tour: `lock: tour
patterns: ['^take the tour']
steps:
  - { name: write, skill: probe.write }
  - { name: flaky, skill: probe.read, input: { fault: '503', times: 1 }, on_error: retry }
  - { name: spare, skill: probe.read, input: { fault: '500' }, on_error: fallback, fallback: { skill: probe.hasty, input: {} } }
  - { name: nap, sleep: 10ms }
  - { name: name, ask: { question: Which name? } }`,
  stuck: `steps: [{ name: broken, skill: probe.read, input: { fault: '500' }, on_error: pause }]`,
};
const folder = probeFolder({
  templates,
  files: { 'skills/probe/old/skill.yaml': probe('Is old.', { deprecated: 'Use probe.read.' }) },
});
const key = 'fixture-key';
const bot = await startTestBot({ dir: folder.dir, env: { ...folder.env, SKILLHAND_JOURNAL_KEY: key } });
const { engine, driver } = bot.local;
const act = async (run: string, steering, user = 'U0MEMBER') => {
  await steer(engine, run, user, steering);
  await driver.idle();
};
const start = async (line: string, user = 'member') => {
  const run = await bot.command(line, { user });
  await driver.idle();
  return run;
};

await start('/skill run probe.read');
await createKeeper(keeperParts(bot))({ run: 'r0000000000000000', kind: 'retention', before: new Date().toISOString() });
await start('/skill run probe.read', 'approver');
await bot.press(await start('/skill user erase U0APPROVER', 'admin'), 'Approve', 'admin');

const tour = await bot.ask('take the tour', { files: [{ name: 'a.txt', content: 'text' }] });
await driver.idle();
const queued = await start('/project run tour');
await act(queued, { do: 'cancel' });
const second = await start('/project run tour');
for (let round = 0; round < 3; round++) {
  await act(tour.run, { do: 'resume', confirm: true });
  await act(tour.run, { do: 'reply', text: 'Ada', attachments: [] });
}
await bot.finished(tour.run);
await act(second, { do: 'cancel' });
await act(tour.run, { do: 'rate', helpful: false });
await bot.press(await start(`/project undo ${tour.run}`), 'Approve');

bot.slack.failNext('chat.postMessage', { error: 'internal_error' });
await act(await start('/project run stuck'), { do: 'skip', step: 'broken', confirm: true });
await start('/skill run probe.unlock password=hunter2');
await start('/skill run probe.old');
await start('/skill run probe.write');

const scan = async (TableName: string) =>
  (await engine.journal.options.client.send(new ScanCommand({ TableName }))).Items ?? [];
const journal = await scan('journal');
const keys = [...(await collect(engine.files.list('anchors/'))), ...(await collect(engine.files.list('runs/')))];
const runs = await Promise.all(
  [...new Set(journal.map(({ run }) => `${run.S}`))].map((id) => loadRun(engine.journal, id)),
);
const records = [
  { key },
  ...journal.map((item) => ({ table: 'journal', item })),
  ...(await scan('state'))
    .filter(({ pk }) => /^(open|runs|thread)/.test(`${pk.S}`))
    .map((item) => ({ table: 'state', item })),
  ...(await Promise.all(keys.map(async (file) => ({ file, text: `${await engine.files.get(file)}` })))),
  ...runs.flatMap((run) => (run ? { outline: outlineOf(run) } : [])),
];
const path = (ending: string) => new URL(`fixtures/${process.argv[2]}.${ending}`, import.meta.url);
writeFileSync(path('store.jsonl'), records.map((record) => `${JSON.stringify(record)}\n`).join(''), { flag: 'wx' });

// The export is of a later day, on which little is left, to keep it small.
await createKeeper(keeperParts(bot))({ run: 'r0000000000000000', kind: 'retention', before: new Date().toISOString() });
writeFileSync(path('export.jsonl'), `${(await exportAll(engine)).lines.join('\n')}\n`, { flag: 'wx' });
await bot.close();
folder.remove();
