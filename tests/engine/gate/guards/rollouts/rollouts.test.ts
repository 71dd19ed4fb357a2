import { describe, expect, test } from 'vitest';
import { faultOfCanary } from '../../../../../bot/engine/gate/guards/rollouts/judge-canary.ts';
import { listRuns } from '../../../../../bot/engine/record/list-runs.ts';
import { textOf } from '../../../../../bot/workbench/fake-slack/index.ts';
import { probeBot, sharedProbeBot } from '../../../../support/bot.ts';
import { admin, call, command, ended, open, rig, until } from '../../../../support/governed.ts';
import { probe } from '../../../../support/probes.ts';

const version = (number: string, fields = {}) => [
  `skills/probe/read@${number}/skill.yaml`,
  probe('Reads a gauge.', { version: number, ...fields }),
];
/** 1.2.0 passes its health check and then fails every call. 1.3.0 fails its health check. */
const rigged = rig(({ invoke }) => ({
  invoke: (skill, event) =>
    skill.manifest.version === '1.3.0'
      ? Promise.resolve({ kind: 'replied', reply: { code: 503, message: 'No database.' }, durationMs: 1 })
      : invoke(skill, skill.manifest.version === '1.2.0' ? { ...event, input: { fault: 500 } } : event),
}));
const bot = await sharedProbeBot({
  adapt: rigged.adapt,
  files: Object.fromEntries([
    version('0.9.0', { deprecated: 'Use 1.0.0.' }),
    ...['1.1.0', '1.2.0', '1.3.0', '2.0.0'].map((number) => version(number)),
  ]),
  templates: {
    twice: 'steps:\n  - { name: a, skill: probe.read }\n  - { name: b, skill: probe.read@^1, needs: [a] }',
    old: 'owner: U0APPROVER\nsteps:\n  - { name: a, skill: probe.read@^0.9 }',
  },
});
const versionNow = async (spec = 'probe.read') => (await call(bot, spec)).skill;
const dmTo = (user: string) =>
  bot.slack.workspace.messages.filter(({ channel }) => channel === bot.slack.dm(user).id).map(textOf);

test.each([
  ['1.3.0', /failed its health check.*No database/],
  ['2.0.0', /another major version/],
  ['1.0.0', /already the stable/],
  ['7.0.0', /No version fits/],
])('%s cannot become a canary', async (number, reply) => {
  expect((await admin(bot, `canary probe.read@${number} 99`)).reply).toMatch(reply);
  expect(await versionNow()).toBe('probe.read@1.0.0');
});

test('a canary takes its share of runs, is fixed within each, and leaves exact pins alone', async () => {
  await admin(bot, 'canary probe.read@1.1.0 30');
  const { gate } = bot.local.engine;
  const drawn = await Promise.all(
    Array.from({ length: 2_000 }, (_, run) => gate.chooseVersion('probe.read', `r${run}`)),
  );
  const share = drawn.filter((skill) => skill?.manifest.version === '1.1.0').length / 20;
  expect(Math.abs(share - 30)).toBeLessThan(6);

  for (let count = 0; count < 6; count++) {
    const { steps } = await ended(bot, await open(bot, { kind: 'template', template: 'twice', input: {} }));
    expect(steps.a?.skill).toBe(steps.b?.skill);
  }
  await admin(bot, 'canary probe.read@1.1.0 99');
  expect(await versionNow('probe.read@1.0.0')).toBe('probe.read@1.0.0');
  expect(textOf(await bot.message((await admin(bot, 'versions probe.read')).id, 'answer'))).toMatch(/canary, 99%/);
});

test('a promotion holds at once and over a restart, and one rollback takes it back', async () => {
  await admin(bot, 'promote probe.read@1.1.0');
  expect(await versionNow()).toBe('probe.read@1.1.0');
  await bot.restart();
  expect(await versionNow('probe.read@^1')).toBe('probe.read@1.1.0');
  expect((await admin(bot, 'rollback probe.read')).reply).toMatch(/Rolled back probe.read@1.1.0. New runs use 1.0.0/);
  expect(await versionNow()).toBe('probe.read@1.0.0');
  expect((await admin(bot, 'rollback probe.read')).reply).toMatch(/no canary and no promotion/);
});

test('a bad canary rolls itself back, on record, and whoever started it is told', async () => {
  await admin(bot, 'canary probe.read@1.2.0 50');
  const used: unknown[] = [];
  while (used.length < 60 && dmTo('admin').length === 0) used.push(await versionNow());
  expect(used.filter((skill) => skill === 'probe.read@1.2.0')).toHaveLength(3);
  await until(() => dmTo('admin').some((text) => /Rolled back probe.read@1.2.0: 3 of its 3 calls failed/.test(text)));

  for (let count = 0; count < 8; count++) expect(await versionNow()).toBe('probe.read@1.0.0');
  const [latest] = await listRuns(bot.local.engine, { skill: 'admin.rollback' }, 1);
  expect(latest).toMatchObject({ user: 'service:skillhand-itself', status: 'completed' });
});

test("a deprecated version runs with a note each time, and its template's owner is told once", async () => {
  for (const _ of [1, 2]) {
    const view = await command(bot, '/project run old');
    expect(view).toMatchObject({ status: 'completed', reply: expect.stringMatching(/0.9.0 is deprecated: Use 1.0.0/) });
  }
  await bot.local.driver.idle();
  expect(dmTo('approver').filter((text) => /Your template old uses/.test(text))).toHaveLength(1);
});

test('a planned run keeps its version when the rollout changes between its rounds', async () => {
  const read = (n: number) => ({ calls: [{ skill: 'read', input: { n } }] });
  const input = { type: 'object', properties: { n: { type: 'number' } } };
  const planned = await probeBot({
    files: Object.fromEntries([
      ['skills/probe/read/skill.yaml', probe('Reads a gauge.', { input })],
      version('1.1.0', { input }),
    ]),
    model: [read(1), () => admin(planned, 'promote probe.read@1.1.0').then(() => read(2)), { text: 'Done.' }],
  });
  const { steps } = await planned.finished((await planned.ask('read the gauge twice')).run);
  expect(Object.values(steps).map(({ skill }) => skill)).toEqual(['probe.read@1.0.0', 'probe.read@1.0.0']);
  expect((await call(planned, 'probe.read')).skill).toBe('probe.read@1.1.0');
});

describe('the comparison', () => {
  const calls = (successes: number, failures: number, ms = 100) => [
    ...Array(successes).fill(ms),
    ...Array(failures).fill(null),
  ];
  test.each([
    ['one call in four fails', calls(100, 0), calls(12, 4), /4 of its 16 calls failed/],
    ['it is far slower', calls(20, 0), calls(8, 0, 900), /900 ms, against 100 ms/],
  ])('condemns a canary when %s', (_, stable, canary, fault) => {
    expect(faultOfCanary({ stable, canary })).toMatch(fault);
  });
  test.each([
    ['both fail as often', calls(90, 10), calls(17, 3)],
    ['both are down', calls(0, 30), calls(0, 5)],
    ['its first calls were cold', calls(20, 0), [...calls(3, 0, 5_000), ...calls(6, 0)]],
    ['it is slower by a trifle', calls(20, 0, 2), calls(20, 0, 9)],
  ])('spares a canary when %s', (_, stable, canary) => {
    expect(faultOfCanary({ stable, canary })).toBeUndefined();
  });
});
