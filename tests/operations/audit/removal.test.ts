import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { strFromU8, unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { listRuns } from '../../../bot/engine/record/list-runs.ts';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import { markOpen } from '../../../bot/engine/record/run-index.ts';
import { RunLog } from '../../../bot/engine/record/run-log.ts';
import { advance } from '../../../bot/engine/work/advance.ts';
import { inspectRun } from '../../../bot/operations/audit/inspect.ts';
import { createKeeper } from '../../../bot/operations/audit/remove.ts';
import { removeRun } from '../../../bot/operations/audit/remove-run.ts';
import { upkeep } from '../../../bot/operations/audit/upkeep.ts';
import { allSchedules, updateSchedule } from '../../../bot/operations/triggers/schedules.ts';
import { anchorKey } from '../../../bot/store/journal/anchors.ts';
import { emptyHead } from '../../../bot/store/journal/chain.ts';
import { Journal } from '../../../bot/store/journal/journal.ts';
import { probeBot } from '../../support/bot.ts';
import { checkLines, collect, exportAll, keeperParts } from './audit-tools.ts';

const DAY_MS = 86_400_000;

/** All that the tables and the file store hold, as text. */
async function everything({ journal, files }) {
  const tables = ['journal', 'state'].map((TableName) => journal.options.client.send(new ScanCommand({ TableName })));
  const stored = (await collect<string>(files.list('runs/'))).map(async (key) => `${await files.get(key)}`);
  return JSON.stringify(await Promise.all([...tables, ...stored]));
}

/** The one-machine store's own files that hold this text, overwritten values included. */
function storeFilesWith({ SKILLHAND_DATA_DIR: dataDir = '' }, text: string) {
  const folder = join(dataDir, 'store');
  return readdirSync(folder).filter((name) => name !== 'LOCK' && readFileSync(join(folder, name)).includes(text));
}

test('a person is exported in private, and then erased from every place that copies their words', async () => {
  const note = `parameters: [{ name: text }]\nsteps: [{ name: write, skill: probe.write, input: { text: '{{ text }}' } }]`;
  const bot = await probeBot({ templates: { note } });
  const { slack } = bot;
  const { engine, driver } = bot.local;
  const admin = { user: 'admin' };
  const first = await bot.ask('ping zebra.example', { files: [{ name: 'notes.txt', content: 'zebra notes' }] });
  await bot.press(first.run, 'Run it');
  await bot.finished(first.run);
  const followUp = await bot.ask('ping again.example', { threadTs: first.ts });
  await bot.finished(followUp.run);
  const written = await bot.command(`/project run note text=${'zebra'.repeat(15_000)}`);
  await bot.press(written, 'Approve');
  const undo = await bot.command(`/project undo ${written}`, admin);
  await bot.press(undo, 'Approve', 'admin');
  await bot.message(await bot.command('/skill run probe.page team=zebra'), 'prompt');
  await updateSchedule(
    engine.state,
    's00000001',
    () => ({ id: 's00000001', user: 'U0MEMBER', parameters: { a: 'zebra' } }) as never,
  );
  await bot.press(await bot.command('/skill run memory.remember text=zebra-keeper'), 'Approve');
  const others = (await bot.ask('ping other.example', { user: 'approver', threadTs: first.ts })).run;
  await bot.finished(others);

  const inChannel = await bot.finished(await bot.command('/skill run audit.user_export user=U0MEMBER', admin));
  const byMember = await bot.finished(await bot.command('/skill user erase U0APPROVER', { user: 'approver' }));
  expect([inChannel.reply, byMember.reply]).toEqual([
    expect.stringMatching('never posted'),
    expect.stringMatching('for admins'),
  ]);
  expect(slack.uploads().filter(({ name }) => name.endsWith('.zip'))).toEqual([]);

  const exported = await bot.finished(await bot.command('/skill user export U0MEMBER', admin));
  const upload = slack.messages(slack.dm('admin').id).flatMap(({ files = [] }) => files)[0];
  const archive = Object.entries(unzipSync(slack.bytes(upload))).map(([name, bytes]) => [
    name.replace(/\/.*\//, '/'),
    strFromU8(bytes),
  ]);
  expect(Object.fromEntries(archive)).toEqual({
    'runs.jsonl': expect.stringContaining('ping zebra.example'),
    'events.jsonl': expect.not.stringContaining('other.example'),
    'notes.jsonl': expect.stringContaining('zebra-keeper'),
    'schedules.jsonl': expect.stringContaining('zebra'),
    'files/notes.txt': 'zebra notes',
  });

  const before = await exportAll(engine);
  expect(storeFilesWith(bot.env, 'zebra')).not.toEqual([]);
  const erasure = await bot.command('/skill user erase U0MEMBER', admin);
  await bot.press(erasure, 'Approve', 'admin');
  expect((await bot.finished(erasure)).reply).toBe('Erased for U0MEMBER: 6 runs and 2 files.');
  await driver.idle();

  expect((await everything(engine)).match(/.{0,200}(zebra|member@)/)?.[0]).toBeUndefined();
  expect(await collect(engine.state.query(`thread#C0GENERAL#${first.ts}`))).toMatchObject([{ value: others }]);
  expect(storeFilesWith(bot.env, 'zebra')).toEqual([]);
  expect(await allSchedules(engine.state)).toEqual([]);
  expect((await listRuns(engine, {}, 20)).map(({ id }) => id)).toEqual([
    erasure,
    exported.id,
    byMember.id,
    inChannel.id,
    others,
  ]);
  const after = await exportAll(engine);
  expect([...after.breaks, ...checkLines(engine.key, after.lines), ...checkLines(engine.key, before.lines)]).toEqual(
    [],
  );
  expect((await bot.finished((await bot.ask('ping again.example', { threadTs: first.ts })).run)).status).toBe(
    'completed',
  );
});

test('upkeep removes only old, ended runs, over several polls, in one audited run a day', async () => {
  let aheadMs = 0;
  let ticks = 0;
  // Each look at this clock uses up the keeper's time.
  const keeper = (removal) => createKeeper({ ...keeperParts(bot), now: () => Date.now() + 60_000 * ticks++ })(removal);
  const bot = await probeBot({
    config: { retention_days: 30, approval_hours: 2_000 },
    adapt: (parts) => ({ ...parts, keeper, now: () => Date.now() + aheadMs }),
  });
  const { engine, driver } = bot.local;
  const said = await bot.slack.say({
    text: '@skillhand ping zebra.example',
    files: [{ name: 'a.txt', content: 'zebra' }],
  });
  const old = runIdOf(said.channel, said.ts);
  await bot.press(old, 'Run it');
  await bot.finished(old);
  await bot.finished(await bot.command('/skill run probe.read'));
  const open = await bot.command('/skill run probe.write');
  await driver.idle();
  aheadMs = 31 * DAY_MS;
  const recent = await bot.command('/skill run probe.read');
  await driver.idle();

  await upkeep(engine);
  await upkeep(engine);
  await driver.idle();
  const [retention, ...kept] = await listRuns(engine, {}, 20);
  expect(kept.map(({ id }) => id)).toEqual([recent, open]);
  expect((await bot.view(retention.id))?.reply).toMatch(/: 2 runs and 1 file\.$/);
  expect(await engine.journal.read(emptyHead(old))).toMatchObject([{ type: 'removed', body: { by: retention.id } }]);
  expect(await everything(engine)).not.toContain('zebra');

  await bot.slack.deliver(said.payloads[0], { retryNum: 1 });
  await driver.idle();
  expect(bot.calls(old)).toHaveLength(1);
  expect((await exportAll(engine)).breaks).toEqual([]);
});

test('a run that was never anchored still verifies when its erasure dies before anchoring it', async () => {
  const bot = await probeBot();
  const { engine, driver } = bot.local;
  const id = await bot.command('/skill run probe.read');
  await driver.idle();
  await engine.files.delete(anchorKey(id));
  await markOpen(engine.state, id, { at: 0, length: 1 });

  const files = { ...engine.journal.options.files, put: () => Promise.reject(new Error('died')) };
  const dying = { ...engine, journal: new Journal({ ...engine.journal.options, files }) };
  const log = (await RunLog.open(engine.journal, id)) as RunLog;
  await expect(removeRun(dying, { run: 'r1', kind: 'erasure', user: 'U0MEMBER' }, log)).rejects.toThrow('died');
  await advance(engine, id);
  expect((await inspectRun(engine, id)).breaks).toEqual([]);
});
