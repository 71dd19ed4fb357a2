import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { RunView } from '../../../bot/engine/report/view.ts';
import { packageRoot } from '../../../bot/package-root.ts';
import { startScriptedModel } from '../../../bot/workbench/testing/scripted-model.ts';
import { bundledCli } from '../../support/bundled-cli.ts';
import { executable } from '../../support/cli.ts';
import { startCloudWatch } from '../../support/cloudwatch.ts';
import { serve } from '../../support/loopback-server.ts';
import { botFolder, modelSettings } from './bot-folder.ts';

await bundledCli();

function newBot(settings?: Record<string, string>) {
  const { dir, env } = botFolder(settings);
  const cli = (...args: string[]) =>
    new Promise<RunView>((resolve, reject) => {
      const argv = [...executable.entry, ...args, '--yes', '--json', '--out', dir];
      execFile(process.execPath, argv, { cwd: packageRoot(), env }, (_error, stdout, stderr) =>
        stdout ? resolve(JSON.parse(stdout)) : reject(new Error(stderr)),
      );
    });
  return {
    cli,
    run: (template: string, params: string[], files: string[] = []) =>
      cli(
        'project',
        'run',
        template,
        ...params.flatMap((it) => ['--param', it]),
        ...files.flatMap((it) => ['--file', it]),
      ),
    read: (name: string) => readFileSync(join(dir, name), 'utf8'),
    write(name: string, text: string) {
      writeFileSync(join(dir, name), text);
      return join(dir, name);
    },
  };
}

async function modelSaying(text: string) {
  const model = await startScriptedModel(() => ({ text }));
  onTestFinished(() => model.close());
  return model;
}

test('weekly_report merges notes, screenshots and commits, and stores the report', async () => {
  const bot = newBot();
  const screenshots = ['deploy', 'support'].map((name) => `screenshots=samples/screenshot-${name}.png`);
  const run = await bot.run(
    'weekly_report',
    ['since=2026-12-14'],
    ['notes=samples/notes.md', 'bundle=samples/project.bundle', ...screenshots],
  );

  expect(run).toMatchObject({
    status: 'completed',
    reply: expect.stringMatching(/Saved reports\/.*weekly-report.html/),
  });
  const report = bot.read('weekly-report.html');
  for (const text of ['Waiting on legal', 'All 318 tests passed', 'Open tickets: 23', 'chore: release 1.4.0'])
    expect(report).toContain(text);
});

test('weekly_report needs only the notes, and names a source that it could not read', async () => {
  const bot = newBot();
  expect((await bot.run('weekly_report', [], ['notes=samples/notes.md'])).status).toBe('completed');
  expect(bot.read('weekly-report.html')).not.toMatch(/Commits|Screenshots/);

  const run = await bot.run(
    'weekly_report',
    [],
    ['notes=samples/notes.md', `bundle=${bot.write('a.bundle', 'hello')}`],
  );
  expect(run).toMatchObject({
    status: 'completed',
    reply: expect.stringMatching(/git was skipped: .*git bundle create/),
  });
});

test('data_analysis_report chooses its own charts for a table', async () => {
  const bot = newBot();
  const run = await bot.run('data_analysis_report', [], ['table=samples/sales.csv']);
  expect(run.steps.breakdown?.message).toMatch(/revenue by quarter/);
  expect(run.steps.trend?.message).toMatch(/revenue by month/);
  const report = bot.read('analysis-of-sales-csv.html');
  expect(report).toContain('643,939.24');
  expect(report.match(/data:image\/png/g)).toHaveLength(2);
});

test('data_analysis_report reads a messy table, and leaves out a chart that it has no column for', async () => {
  const bot = newBot();
  const table = bot.write('kosten.csv', 'Kosten 2026\n\nTeam;Gewicht\nOst;1,125\nWest;2,250\nWest;2,250\n');
  const run = await bot.run('data_analysis_report', ['decimal_mark=comma'], [`table=${table}`]);
  expect(run).toMatchObject({
    status: 'completed',
    steps: { breakdown: { status: 'completed' }, trend: { status: 'skipped' } },
  });
  expect(run.steps.stats?.output).toMatchObject({ rows: 3, columns: [{ name: 'Team' }, { sum: 5.625 }] });
});

test('data_analysis_report charts money rather than a percentage, unless told which column', async () => {
  const bot = newBot();
  const table = `table=${bot.write('orders.csv', 'team,units,price,discount\nEast,2,$7.50,5%\nWest,3,$9.00,10%\n')}`;
  expect((await bot.run('data_analysis_report', [], [table])).steps.breakdown?.message).toMatch(/price by team/);
  expect((await bot.run('data_analysis_report', ['measure=units'], [table])).steps.breakdown?.message).toMatch(
    /units by team/,
  );
});

test('answer_from_docs answers from documents, else from the page, and asks the model nothing without a source', async () => {
  const model = await modelSaying('Five days.');
  const site = await serve((_request, response) =>
    response.setHeader('content-type', 'text/html').end('<title>Help</title><p>Refunds are paid in a week.</p>'),
  );
  const bot = newBot({ ...modelSettings(model), ALLOWED_PRIVATE_HOSTS: site.host });
  const [question, url] = ['question=How long do refunds take?', `url=${site.url}/help`];

  expect((await bot.run('answer_from_docs', [question])).reply).toMatch(/hold nothing on that.*Sources: none$/s);
  expect(model.requests).toEqual([]);

  expect((await bot.run('answer_from_docs', [question, url])).reply).toBe(`Five days.\n\nSources: ${site.url}/help`);
  expect(JSON.stringify(model.requests[0]?.messages)).toContain('paid in a week');

  await bot.cli(
    'skill',
    'run',
    'knowledge.add_document',
    '--input',
    '{"title":"Policy","text":"Refunds take five days."}',
  );
  expect((await bot.run('answer_from_docs', [question, url])).reply).toBe('Five days.\n\nSources: Policy');
  expect(site.received).toHaveLength(1);
});

test('answer_from_docs quotes its best source when there is no model, and cites no other', async () => {
  const bot = newBot();
  await bot.cli(
    'skill',
    'run',
    'knowledge.add_document',
    '--input',
    '{"title":"Policy","text":"Refunds take five days."}',
  );
  await bot.cli(
    'skill',
    'run',
    'knowledge.add_document',
    '--input',
    '{"title":"Desk","text":"Ask the front desk about long stays, parking, lockers, visitors, lost badges and refunds."}',
  );
  const { reply } = await bot.run('answer_from_docs', ['question=How long do refunds take?']);
  expect(reply).toMatch(/^answer was skipped: .*lacks a model.*\nRefunds take five days.\n\nSources: Policy$/);
});

test('alert_triage sums up alarms and logs, and goes on without one of them', async () => {
  const model = await modelSaying('Checkout is failing.');
  const alarm = {
    AlarmName: 'checkout-5xx',
    StateValue: 'ALARM',
    StateReason: 'Over 1%',
    StateTransitionedTimestamp: 1e9,
  };
  const cloudWatch = await startCloudWatch({
    alarms: [{ type: 'MetricAlarm', ...alarm }],
    logs: { '/app/checkout': [{ timestamp: Date.now() - 1000, message: 'ERROR payment timed out' }] },
  });
  const credentials = { AWS_ACCESS_KEY_ID: 'test', AWS_SECRET_ACCESS_KEY: 'test', AWS_EC2_METADATA_DISABLED: 'true' };
  const bot = newBot({ ...modelSettings(model), ...cloudWatch.env, ...credentials });

  expect((await bot.run('alert_triage', [])).reply).toMatch(/Checkout is failing.$/);
  expect(JSON.stringify(model.requests[0]?.messages)).toMatch(/checkout-5xx.*payment timed out/);

  const partial = await bot.run('alert_triage', ['log_group=unknown']);
  expect(partial).toMatchObject({ status: 'completed', reply: expect.stringMatching(/logs was skipped/) });
  expect(JSON.stringify(model.requests[1]?.messages)).toMatch(/checkout-5xx.*Log events \(skipped\)/);
});
