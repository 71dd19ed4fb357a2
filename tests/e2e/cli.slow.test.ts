import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startScriptedModel } from '../../bot/workbench/testing/index.ts';
import { bundledCli } from '../support/bundled-cli.ts';
import { cli, spawnCli } from '../support/cli.ts';
import { probe, probeFolder } from '../support/probes.ts';

await bundledCli();

const folder = probeFolder({
  config: { skills: ['data.data_stats', 'data.data_chart'] },
  templates: {
    pair: `
parameters: [{ name: fault, type: string, default: "" }, { name: ms, type: integer, default: 0 }]
steps:
  - { name: first, skill: probe.write, input: { ms: "{{ ms }}" } }
  - { name: second, skill: probe.write, needs: [first], input: { fault: "{{ fault }}", times: 1 } }`,
    sheets: `
parameters: [{ name: sheets, type: files, required: true }]
steps: [{ name: stats, skill: data.data_stats, for_each: "{{ sheets }}", input: { table: "{{ item }}" } }]`,
  },
});
afterAll(folder.remove);
const env = { ...folder.env, SKILLHAND_DIR: folder.dir, SKILLHAND_DATA_DIR: join(folder.dir, 'data') };
const skillhand = (...args: string[]) => cli(args, env);
const json = async (...args: string[]) => {
  const result = await skillhand(...args, '--json');
  return { exit: result.status, ...result.json() };
};

describe('skills', () => {
  test('are listed and shown as manifests, and a broken one fails the check by file, field and fix', async () => {
    expect((await skillhand('skill', 'list', '--json')).json()).toContainEqual(
      expect.objectContaining({ id: 'probe.read', version: '1.0.0' }),
    );
    expect((await skillhand('skill', 'show', 'data.data_chart')).stdout).toMatch(/table .*required/);
    expect((await skillhand('skill', 'check')).status).toBe(0);

    const broken = probeFolder({ files: { 'skills/probe/odd/skill.yaml': probe('Odd.', { effect: 'some' }) } });
    onTestFinished(broken.remove);
    const check = await cli(['skill', 'check'], { SKILLHAND_DIR: broken.dir });
    expect(check).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/odd\/skill\.yaml.*effect.*none.*reversible/),
    });
    expect((await cli(['skill', 'run', 'probe.read'], { SKILLHAND_DIR: broken.dir })).status).toBe(0);
  });

  test('run through the gate: checked, confirmed, and with the operator’s rights', async () => {
    expect(await json('skill', 'run', 'data.data_stats', '--file', 'table=samples/sales.csv')).toMatchObject({
      exit: 0,
      code: 200,
      data: { rows: expect.any(Number) },
    });
    expect(await json('skill', 'run', 'probe.page')).toMatchObject({
      exit: 1,
      code: 400,
      message: expect.stringContaining('team'),
    });
    expect(await json('skill', 'run', 'probe.page', '--input', '{"team":"ops"}')).toMatchObject({ exit: 3 });
    expect(await json('skill', 'run', 'probe.page', '--input', '{"team":"ops"}', '--yes')).toMatchObject({
      exit: 0,
      data: { team: 'ops' },
    });
    expect(await json('skill', 'run', 'probe.payroll', '--input', '{"fault":404}')).toMatchObject({
      exit: 1,
      code: 404,
    });
  });
});

describe('ask', () => {
  test('can be asked why, as in Slack', async () => {
    const { id } = await json('ask', 'chart revenue by region', '--file', 'samples/sales.csv');
    expect((await skillhand('project', 'why', id)).stdout).toMatch(
      /keyword matching chose data\.data_chart[\s\S]*SCORE/,
    );
  });

  test('works with no model, saves the files, and leaves a journal', async () => {
    const out = join(folder.dir, 'out');
    const run = await json('ask', 'chart revenue by region', '--file', 'samples/sales.csv', '--out', out);
    expect(run).toMatchObject({ exit: 0, status: 'completed', reply: expect.stringContaining('No model was used') });
    expect(
      readFileSync(join(out, readdirSync(out)[0]))
        .subarray(1, 4)
        .toString(),
    ).toBe('PNG');
    const types = (await skillhand('audit', 'show', run.id, '--json')).json().map(({ type }) => type);
    expect(types).toEqual(
      expect.arrayContaining(['requested', 'routed', 'planned', 'step_claimed', 'step_returned', 'ended']),
    );
  });

  test('prints a result’s table under the answer', async () => {
    const { stdout } = await skillhand('ask', 'summarise this csv', '--file', 'samples/sales.csv');
    expect(stdout).toMatch(/NAME +TYPE +MISSING[\s\S]*revenue +number +0/);
  });

  test('never lets --yes cover a destination that the model chose', async () => {
    const model = await startScriptedModel([
      { calls: [{ skill: 'ping', input: { host: 'elsewhere.example' } }] },
      { text: 'Up.' },
    ]);
    onTestFinished(model.close);
    const withModel = { ...env, OPENAI_BASE_URL: model.url, SKILLHAND_MODEL: 'scripted' };
    const asked = await cli(['ask', 'ping our site', '--yes', '--json'], withModel);
    expect(asked.status).toBe(3);
    expect(folder.calls(asked.json().id)).toEqual([]);
    expect((await cli(['project', 'resume', asked.json().id, '--yes', '--json'], withModel)).json().reply).toBe('Up.');
  });

  test('a guess waits with exit 3, even with --yes, until it is confirmed or corrected', async () => {
    const guess = () => cli(['ask', 'ping db1 twice', '--yes', '--json'], env);
    const [first, second] = [await guess(), await guess()];
    const [confirmed, corrected] = [first.json().id, second.json().id];
    const again = await cli(['project', 'resume', confirmed, '--yes'], env);
    expect([first.status, again.status, folder.calls(confirmed)]).toEqual([3, 3, []]);
    expect(again.stdout).toMatch(/Not understood: “twice”[\s\S]*--answer yes/);

    expect((await cli(['project', 'resume', confirmed, '--answer', 'yes'], env)).status).toBe(0);
    expect((await cli(['project', 'resume', corrected, '--param', 'host=db2'], env)).status).toBe(0);
    expect([confirmed, corrected].map((id) => folder.ledger(id)[0].input.host)).toEqual(['db1', 'db2']);
    expect((await cli(['ask', 'order a taxi'], env)).status).toBe(1);
  });
});

describe('a project', () => {
  test('waits, is confirmed, meets an unknown outcome, is retried, and is undone', async () => {
    const { id, exit, status } = await json('project', 'run', 'pair', '--param', 'fault=crash');
    expect([exit, status]).toEqual([3, 'waiting']);
    expect(await json('project', 'resume', id, '--yes')).toMatchObject({
      exit: 3,
      steps: { second: { status: 'unknown' } },
    });
    expect(await json('project', 'resume', id, '--yes')).toMatchObject({ exit: 3, steps: { second: { attempts: 1 } } });
    expect(await json('project', 'retry', id, 'first')).toMatchObject({ exit: 1, status: 'waiting' });
    expect(await json('project', 'retry', id, 'second')).toMatchObject({ exit: 0, status: 'completed' });

    const undo = await json('project', 'undo', id, '--yes');
    expect(folder.calls(undo.id)).toEqual(['undo second', 'undo first']);
    const [newest, next] = (await skillhand('project', 'list', '--json')).json();
    expect([newest.id, next.id, next.status]).toEqual([undo.id, id, 'rolled_back']);
  });

  test('can have a step skipped, or be cancelled', async () => {
    const failed = await json('project', 'run', 'pair', '--param', 'fault=400', '--yes');
    expect(failed.exit).toBe(1);
    expect(await json('project', 'skip', failed.id, 'second')).toMatchObject({
      exit: 1,
      status: 'partial',
      steps: { second: { status: 'skipped' } },
    });
    expect(await json('project', 'cancel', (await json('project', 'run', 'pair')).id)).toMatchObject({
      exit: 0,
      status: 'cancelled',
    });
  });

  test('fills a list from repeated files', async () => {
    const { steps } = await json(
      'project',
      'run',
      'sheets',
      '--file',
      'sheets=samples/sales.csv',
      '--file',
      'sheets=samples/sales.csv',
    );
    expect(steps.stats.output).toHaveLength(2);
  });

  test('whose process is killed in an effect is unknown at once, and leaves no skill process behind', async () => {
    const before = folder.ledger().length;
    const child = spawnCli(['project', 'run', 'pair', '--param', 'ms=60000', '--yes'], env);
    await expect.poll(() => folder.ledger().length, { timeout: 60_000 }).toBeGreaterThan(before);
    child.kill('SIGKILL');
    const { pid, context } = folder.ledger().at(-1);
    expect(await json('project', 'resume', context.run_id)).toMatchObject({
      exit: 3,
      steps: { first: { status: 'unknown' } },
    });
    expect(folder.calls(context.run_id)).toEqual(['run first']);
    // A killed orphan keeps its number until init reaps it. The call itself would last a minute.
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), { timeout: 20_000 });
  });

  test('can be run by several commands at once', async () => {
    const runs = await Promise.all(
      [50, 400, 900].map((ms) => json('project', 'run', 'pair', '--param', `ms=${ms}`, '--yes')),
    );
    expect(runs.map(({ exit }) => exit)).toEqual([0, 0, 0]);
    for (const { id } of runs) expect(folder.calls(id)).toEqual(['run first', 'run second']);
  });
});

test.each([
  [['project', 'run', 'pear'], /Did you mean pair\?/],
  [['project', 'run', 'pair', '--param', 'ms=soon'], /ms.*(integer|whole number)[\s\S]*Nothing was started/],
  [['project', 'status', 'r0'], /There is no run r0/],
  [['skill', 'run', 'probe.raed'], /Did you mean probe\.read/],
  [['skill', 'run', 'probe.read', '--input', '{'], /--input is not valid JSON/],
  [['ask', 'sum this', '--file', 'absent.csv'], /absent\.csv: there is no such file/],
  [['dance'], /unknown command/],
])('%j is wrong usage: exit 2, the cause, and no stack trace', async (args, message) => {
  const { status, stdout, stderr } = await skillhand(...args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test('a token is made for a Slack user, listed without its secret, and revoked', async () => {
  const { id, token } = await json('token', 'create', '--user', 'U024BE7LH', '--name', 'laptop');
  const listed = await skillhand('token', 'list', '--json');
  expect(listed.json()).toMatchObject([{ id, user: 'U024BE7LH', name: 'laptop' }]);
  expect(listed.stdout).not.toContain(token.slice(4));
  expect((await skillhand('token', 'revoke', token)).stdout).toContain(`Revoked ${id}`);
  expect(await skillhand('token', 'create', '--user', 'operator')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('user id'),
  });
});

test('the Slack manifest uses Socket Mode, or the URL that is given', async () => {
  expect((await skillhand('manifest')).json().settings.socket_mode_enabled).toBe(true);
  const { settings, features } = (await skillhand('manifest', '--url', 'https://bot.example')).json();
  expect([settings.event_subscriptions.request_url, features.slash_commands[0].url]).toEqual(
    Array(2).fill('https://bot.example/slack/events'),
  );
  expect((await skillhand('manifest', '--suffix', 'qa')).stdout).toContain('/project-qa');
  expect(await skillhand('manifest', '--suffix', 'Q A')).toMatchObject({ status: 2, stdout: '' });
});

test.for(['skill check', 'doctor'])('%s fails on a connection that is not configured', async (command) => {
  const skill = {
    version: '1.0.0',
    description: 'Says who.',
    uses: { connection: 'wikki' },
    http: { url: 'https://wiki.example' },
  };
  const mistyped = probeFolder({ files: { 'skills/wiki/me/skill.yaml': JSON.stringify(skill) } });
  onTestFinished(mistyped.remove);
  const result = await cli(command.split(' '), { ...env, SKILLHAND_DIR: mistyped.dir });
  expect(result).toMatchObject({ status: 1, stdout: expect.stringMatching(/connection "?wikki/) });
});
