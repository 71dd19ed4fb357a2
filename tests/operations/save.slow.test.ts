import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { operatorOf } from '../../bot/operations/operator.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { attach } from '../../bot/workbench/testing/index.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { bundledCli } from '../support/bundled-cli.ts';
import { cli } from '../support/cli.ts';

await bundledCli();

let turns: object[] = [];
const bot = await sharedProbeBot({ config: { skills: ['data.*'] }, model: () => turns.shift() ?? { text: 'Done.' } });
const call = (skill: string, input: object) => ({ calls: [{ skill, input }] });
const SQL = 'select region, sum("net revenue") as total from t1 group by 1 order by 2 desc';

async function worked(text: string, script: object[], files = []) {
  turns = script;
  const { id, status } = await bot.chat(text, { files });
  if (status === 'waiting') await bot.press(id, 'Approve');
  expect((await bot.finished(id)).status).toBe('completed');
  return id;
}

test('a request of three steps is saved, and its template gives the right result for another file with no model', async () => {
  const run = await worked(
    'drop the duplicates, total the revenue by region and chart it',
    [
      call('data_data_clean', { table: 'march.csv', duplicates: 'remove' }),
      call('data_data_query', { tables: ['{{ steps.data_clean.output.file }}'], sql: SQL }),
      call('data_data_chart', {
        table: '{{ steps.data_query.output.file }}',
        x: 'region',
        y: 'total',
        title: 'East leads with 30',
      }),
    ],
    [attach('march.csv', 'region,net revenue\nEast,10\nEast,10\nEast,20\nWest,5\n')],
  );
  expect((await cli(['project', 'save', run, '--name', 'totals'], bot.env)).stdout).toMatch(
    /Wrote .*totals.yaml.*: table/,
  );
  const text = readFileSync(join(bot.folder.dir, 'templates', 'totals.yaml'), 'utf8');
  expect(text).not.toMatch(/East|march/);
  expect(parse(text).parameters).toContainEqual(expect.objectContaining({ name: 'sql', default: SQL }));

  await bot.restart();
  const asked = bot.model.requests.length;
  const table = attach('april.csv', 'net revenue,region\n7,North\n7,North\n1,North\n40,South\n');
  const { status, steps, files } = await bot.run('totals', { table });
  expect([status, bot.model.requests.length]).toEqual(['completed', asked]);
  expect(steps.data_query?.output.preview).toEqual([
    { region: 'South', total: 40 },
    { region: 'North', total: 8 },
  ]);
  expect(steps.data_chart?.input.table).toEqual(steps.data_query?.output.file);
  expect(files.at(-1)?.name).toMatch(/\.png$/);
  expect(await cli(['project', 'save', run, '--name', 'totals'], bot.env)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('already'),
  });
});

test('from Slack it arrives as a file, where what the model worded must be given anew', async () => {
  const run = await worked('read the gauge of pump7 and tell #ops', [
    call('probe_read', { data: { reading: { serial: 'SN-4411' } }, pump: 'pump7' }),
    call('probe_hasty', { pump: 'pump7', more: { code: 'x1' } }),
    call('slack_send_notification', { to: '#ops', text: 'Pump 7 reads high today.' }),
  ]);
  await bot.slack.click({ message: await bot.message(run, 'receipt'), label: 'Save as template' });
  const file = await bot.slack.waitFor(() => bot.slack.uploads().find(({ name }) => name.endsWith('.yaml')));
  const { parameters, steps } = parse(String(file.bytes));
  expect(parameters.filter(({ name }) => ['pump', 'to', 'text'].includes(name))).toMatchObject([
    { name: 'pump', default: 'pump7' },
    { name: 'to', default: '#ops' },
    { name: 'text', required: true },
  ]);
  expect(steps.map(({ input }) => input.pump)).toEqual(['{{ pump }}', '{{ pump }}', undefined]);
  expect(String(file.bytes)).not.toContain('reads high');
});

test('a run that is out of sight, or that did not complete, is not saved', async () => {
  turns = [call('probe_read', { fault: '400' })];
  const { id } = await bot.chat('read the gauge', { user: 'admin', channel: 'leadership' });
  const save = async (place: object) =>
    textOf((await bot.slack.command({ command: '/project', text: `save ${id} mine`, ...place })).body);
  expect(await save({})).toContain(`There is no run ${id} here`);
  expect(await save({ user: 'admin' })).toContain('did not complete');
});

test("a plan's references are kept, in text too, and so is a value that the model copied from a result", async () => {
  const run = await worked('read the gauge and tell #ops', [
    {
      calls: [
        { skill: 'probe_read', input: { ms: 1, data: { spare: 3, level: 3, serial: 'SN-4411' } } },
        { skill: 'slack_send_notification', input: { to: '#ops', text: 'Level: {{ steps.read.output.level }}.' } },
      ],
    },
  ]);
  const { steps } = parse((await operatorOf(bot.local.engine).save(run, 'gauge')).text);
  expect(steps[1].input.text).toBe('Level: {{ steps.read.output.level }}.');

  const copying = await worked('look up the sum', [
    call('data_data_query', { tables: [[{ n: 1 }]], sql: "select 'P-' || (90209 + n) as id from t1" }),
    call('probe_hasty', { pump: 'P-90210', column: 'id' }),
  ]);
  expect(parse((await operatorOf(bot.local.engine).save(copying, 'copied')).text).steps[1].input).toEqual({
    pump: '{{ steps.data_query.output.preview[0].id }}',
    column: '{{ column }}',
  });
});

test('a model can do a thing and schedule it in one request, but its prose is not repeated', async () => {
  const script = (first: object) => [first, call('project_recurring', { when: '0 9 * * 1' })];
  turns = script(call('probe_ping', { host: 'db1' }));
  const { waiting_for } = await bot.chat('ping db1, now and every Monday at 9');
  expect(waiting_for).toMatchObject([{ calls: [{ input: { cron: '0 9 * * 1', parameters: { host: 'db1' } } }] }]);

  turns = script(call('probe_read', { summary: 'All is quiet today.' }));
  expect((await bot.chat('note the state, now and every Monday at 9')).reply).toContain(
    'summary was written for that run alone',
  );
});

test('the command line shows a dry run by the running bot, and fails where the run would be refused', async () => {
  const { status, stdout } = await cli(
    ['project', 'dry-run', 'incident', '--param', 'service=a', '--param', 'summary=b'],
    bot.env,
  );
  expect([status, stdout]).toEqual([
    1,
    expect.stringContaining('It would not start: It is off, as it lacks a skill oncall.lookup'),
  ]);
});
