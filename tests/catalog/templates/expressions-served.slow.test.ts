import { expect, onTestFinished, test } from 'vitest';
import { bundledCli } from '../../support/bundled-cli.ts';
import { cli } from '../../support/cli.ts';
import { probeFolder } from '../../support/probes.ts';

await bundledCli();

function command(templates: Record<string, string>, env = {}, config = {}) {
  const folder = probeFolder({ templates, config });
  onTestFinished(folder.remove);
  return (...args: string[]) => cli(args, { ...folder.env, SKILLHAND_DIR: folder.dir, ...env });
}

test('a condition with two readings is refused at load, and runs as written once it has parentheses', async () => {
  const withCondition = (condition: string) => `steps: [{ name: look, skill: probe.read, if: ${condition} }]`;
  const run = command({
    bare: withCondition('false and false or true'),
    grouped: withCondition('(false and false) or true'),
  });
  const checked = await run('skill', 'check');
  expect([checked.status, checked.stdout + checked.stderr]).toEqual([
    1,
    expect.stringMatching(/bare\.yaml:3.*Add parentheses/),
  ]);
  expect((await run('project', 'run', 'grouped', '--json')).json().steps.look.status).toBe('completed');
});

test('a date is in the zone of the run, whatever the zone and language of the host', async () => {
  const dated = `steps: [{ name: look, skill: probe.read }]\nreply: "{{ '2026-03-04 02:00' | date: '%A %-d %B %H:%M %z' }}"`;
  const run = command({ dated }, { TZ: 'America/Los_Angeles', LC_ALL: 'de_DE.UTF-8' }, { timezone: 'Asia/Shanghai' });
  expect((await run('project', 'run', 'dated', '--json')).json().reply).toBe('Wednesday 4 March 02:00 +0800');
});

test.each([
  ['text', (name: string) => `"{{ ${name} }}{{ ${name} }}"`],
  ['lists', (name: string) => `["{{ ${name} }}", "{{ ${name} }}"]`],
])('variables that double %s fail their own run at the limit', async (_, twice) => {
  const variables = Array.from({ length: 60 }, (_, at) => `  v${at + 1}: ${twice(`v${at}`)}`).join('\n');
  const run = command({ doubling: `variables:\n  v0: seed\n${variables}\nsteps: [{ name: look, skill: probe.read }]` });
  const ran = await run('project', 'run', 'doubling', '--json');
  expect([ran.status, ran.json().reply]).toEqual([1, expect.stringContaining('limit')]);
});
