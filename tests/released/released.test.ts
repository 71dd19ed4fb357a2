import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { extract } from 'tar';
import { describe, expect, test, vi } from 'vitest';
import { listRuns } from '../../bot/engine/record/list-runs.ts';
import { folderStorage } from '../../bot/skill-api/folder-storage.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { exportAll } from '../operations/audit/audit-tools.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { team } from './team.ts';

const fixtures = fileURLToPath(new URL('fixtures', import.meta.url));
const cases = readdirSync(fixtures).flatMap((release) => ['data folder', 'AWS items'].map((form) => [form, release]));

/** Starts today's bot on what a release stored, at least two hours later, in a workspace that has its messages. */
async function upgrade(form: string, release: string) {
  const read = (name: string) => readFileSync(join(fixtures, release, name), 'utf8');
  const records = (name: string) => read(name).trim().split('\n').map(JSON.parse);
  const facts = JSON.parse(read('facts.json'));
  const [{ secret }, ...held] = records('aws.jsonl');
  const aheadMs = Math.max(0, facts.recordedAt + 7_200_000 - Date.now());

  const bot = await sharedProbeBot({
    ...team,
    env: form === 'AWS items' ? { SKILLHAND_JOURNAL_KEY: secret } : {},
    model: () => ({ text: 'The entry is written.' }),
    adapt: (parts) => ({ ...parts, now: () => Date.now() + aheadMs }),
    async prepare({ dataDir, slack }) {
      slack.workspace.dm('approver');
      slack.workspace.messages.push(...records('slack.jsonl'));
      const file = join(fixtures, release, 'data.tar.gz');
      if (form === 'data folder') await extract({ file, cwd: dataDir, noMtime: true });
    },
  });
  if (form === 'AWS items') {
    const { journal, files } = bot.local.engine;
    for (const { table, item, bucket, key, text } of held) {
      if (table) await journal.options.client.send(new PutItemCommand({ TableName: table, Item: item }));
      if (bucket === 'files') await files.put(key, Buffer.from(text));
      if (bucket !== 'storage') continue;
      const [domain, channel, ...rest] = key.split('/');
      const storage = folderStorage(join(bot.env.SKILLHAND_DATA_DIR, 'storage', domain, channel));
      await storage.put(rest.join('/'), Buffer.from(text));
    }
    await bot.restart();
  }
  return { bot, facts };
}

describe.each(cases)('the %s of release %s', async (form, release) => {
  const { bot, facts } = await upgrade(form, release);
  const id = (name: string) => facts.runs[name].id;
  const ending = async (name: string) => (await bot.finished(id(name))).status;
  const command = async (line: string, place = {}) => bot.outcome(await bot.command(line, place));
  async function undo(name: string) {
    const run = await bot.command(`/project undo ${id(name)}`);
    await bot.press(run, 'Approve');
    return bot.finished(run);
  }

  test('every run is listed, stands as it stood, and verifies', async () => {
    const { sleeping, ...resting } = facts.runs;
    for (const { id, status } of Object.values(resting)) expect((await bot.view(id)).status).toBe(status);
    const listed = (await listRuns(bot.local.engine, {}, 100)).map((run) => run.id);
    expect(listed).toEqual(expect.arrayContaining([sleeping, ...Object.values(resting)].map((run) => run.id)));
    expect((await bot.view(id('large'))).steps.read.output.big).toHaveLength(100_000);
    expect((await exportAll(bot.local.engine)).breaks).toEqual([]);
  });

  test('the App Home shows an approver what waits for them', async () => {
    await bot.slack.openHome('approver');
    await vi.waitFor(() => expect(textOf(bot.slack.workspace.views.at(-1))).toContain(id('secondPerson')), 10_000);
  });

  test('a sleeping run wakes, and cleans up under the approval that it had', async () => {
    expect(await ending('sleeping')).toBe('completed');
    expect(bot.calls(id('sleeping'))).toEqual(['run revoke']);
  });

  test('the buttons of open approvals still work, in a template and in the middle of a plan', async () => {
    await bot.press(id('unconfirmed'), 'Approve');
    await bot.press(id('secondPerson'), 'Approve', 'approver');
    await bot.press(id('planning'), 'Approve');
    for (const name of ['unconfirmed', 'secondPerson', 'planning']) expect(await ending(name)).toBe('completed');
    expect(bot.calls(id('unconfirmed'))).toEqual(['run first', 'run second']);
    expect(bot.calls(id('secondPerson'))).toEqual(['run ship']);
    expect(bot.calls(id('planning'))).toEqual(['run write']);
  });

  test('an unknown outcome is settled without a second call, and a paused step is retried', async () => {
    await bot.press(id('unknown'), 'It worked');
    expect(await ending('unknown')).toBe('completed');
    expect(bot.calls(id('unknown'))).toEqual(['run after']);

    // The step fails once for each ledger, and this one is new.
    await bot.press(id('paused'), 'Retry');
    await bot.press(id('paused'), 'Retry');
    expect(await ending('paused')).toBe('completed');
  });

  test('a question is answered, and the secret that the run held reaches its skill', async () => {
    await bot.reply(id('questioned'), '3');
    expect(await ending('questioned')).toBe('completed');
    expect(bot.ledger(id('questioned'))[0].input).toEqual({ password: 'open-sesame' });
  });

  test('an ended run is undone', async () => {
    const run = await undo('ended');
    expect(run.status).toBe('completed');
    expect(bot.calls(run.id)).toEqual(['undo second', 'undo first']);
  });

  test('the schedule fires without asking again', async () => {
    const fired = () => bot.ledger().filter(({ context }) => context.step === 'note');
    await vi.waitFor(() => expect(fired()).not.toEqual([]), 10_000);
    expect((await bot.finished(fired()[0].context.run_id)).status).toBe('completed');
  });

  test('a grant and a revocation still hold', async () => {
    expect((await command('/skill run probe.payroll')).status).toBe('completed');
    const refused = await command('/skill run probe.read', { user: 'approver' });
    expect([refused.status, bot.calls(refused.id)]).toEqual(['failed', []]);
  });

  test('a follow-up knows its thread and the file in it', async () => {
    await bot.chat('and what was it on Monday?', { threadTs: facts.thread });
    const shown = JSON.stringify(bot.model.requests.at(-1));
    expect(shown).toContain('It shows 42.');
    expect(shown).toContain('readings.csv');
  });

  test('stored files are read, and a replaced one comes back', async () => {
    const stored = async (path: string, place = {}) =>
      (await command(`/skill run files.file_read path=${path}`, place)).output.text;
    expect(await stored('diary.txt', { user: 'approver', channel: 'D0APPROVER' })).toBe('private');
    expect(await stored('notes/plan.txt')).toBe('the second plan');
    expect((await undo('replaced')).status).toBe('completed');
    expect(await stored('notes/plan.txt')).toBe('the first plan');
  });

  test('knowledge is found, and a replaced document comes back', async () => {
    const found = async (query: string) =>
      JSON.stringify((await command(`/skill run knowledge.search_knowledge query="${query}"`)).output);
    expect(await found('how long does a refund take')).toContain('five working days');
    expect(await found('where do visitors park')).toContain('bay nine');
    expect((await undo('corrected')).status).toBe('completed');
    expect(await found('where do visitors park')).toContain('bay seven');
  });

  test('the audit verifies after all of that', async () => {
    await bot.local.driver.idle();
    expect((await exportAll(bot.local.engine)).breaks).toEqual([]);
  });
});
