import { beforeEach, expect, test } from 'vitest';
import { Capacity } from '../../../../../bot/engine/gate/guards/capacity/capacity.ts';
import { steer } from '../../../../../bot/engine/steer/steer.ts';
import { assembleEngine } from '../../../../../bot/homes/assemble-engine.ts';
import { sharedProbeBot } from '../../../../support/bot.ts';
import { ended, gateCall, open, openCall, rig, until } from '../../../../support/governed.ts';
import { probe } from '../../../../support/probes.ts';

/** Calls stay in flight until the test lets them go. */
const flight = { started: [] as string[], now: 0, most: 0 };
let held: Promise<void>;
let letGo: () => void;
const rigged = rig(() => ({
  poolSize: 3,
  async invoke({ manifest }, { input }) {
    if (manifest.id !== 'probe.ping') {
      flight.started.push(String(input.name));
      flight.most = Math.max(flight.most, ++flight.now);
      await held;
      await new Promise((done) => setTimeout(done, 5));
      flight.now -= 1;
    }
    return { kind: 'replied', reply: { code: 200, message: 'Done.', data: {} }, durationMs: 1 };
  },
}));
const limited = (name: string, fields: object) => [`skills/probe/${name}/skill.yaml`, probe('Has a limit.', fields)];
const bot = await sharedProbeBot({
  adapt: rigged.adapt,
  config: { limits: { queue: 4, requests_per_minute: 1_000 }, resources: { database: 2 } },
  files: Object.fromEntries([
    limited('single', { concurrency: 1 }),
    limited('spared', { concurrency: 1, fallback: 'probe.ping' }),
    limited('save', { concurrency: 1, resource: 'shelf', effect: 'reversible' }),
    limited('move', { resource: 'shelf' }),
    limited('query', { resource: 'database' }),
    limited('migrate', { resource: 'database', concurrency: 1 }),
  ]),
  templates: {
    fan: `steps:\n${Array.from({ length: 12 }, (_, at) => `  - { name: s${at}, skill: probe.single }`).join('\n')}`,
  },
});
const stepOf = async (run: string) => Object.values((await bot.view(run))?.steps ?? {})[0];

/** Opens a run, and waits until its call has started, is queued or was refused. */
async function arrive(skill: string, name = '', user?: string, input = {}) {
  const run = await openCall(bot, skill, { name, ...input }, user);
  await until(async () => {
    const step = await stepOf(run);
    return step?.attempts || step?.message;
  });
  return run;
}
async function finish(runs: string[]) {
  letGo();
  const views = await Promise.all(runs.map((run) => ended(bot, run)));
  return views.map(({ status }) => status);
}

beforeEach(() => {
  Object.assign(flight, { started: [], now: 0, most: 0 });
  held = new Promise((done) => {
    letGo = done;
  });
});

test('waiting calls run one at a time, people take turns, and one too many is refused at once', async () => {
  const runs = [];
  for (const name of ['a1', 'a2', 'a3']) runs.push(await arrive('probe.single', name, 'U0MEMBER'));
  for (const name of ['b1', 'b2']) runs.push(await arrive('probe.single', name, 'U0APPROVER'));
  expect((await stepOf(runs[1]))?.message).toMatch(/busy.*number \d in its queue/);
  expect(await stepOf(await arrive('probe.single', 'late'))).toMatchObject({ code: 503, status: 'failed' });
  expect(await stepOf(await arrive('probe.ping', '', undefined, { host: 'a' }))).toMatchObject({ attempts: 1 });

  expect(await finish(runs)).toEqual(Array(5).fill('completed'));
  expect(flight.most).toBe(1);
  expect(flight.started.indexOf('b1')).toBeLessThan(flight.started.indexOf('a3'));
  expect(flight.started.filter((name) => name.startsWith('a'))).toEqual(['a1', 'a2', 'a3']);
  expect(await bot.local.engine.state.get('slots', 'skill#probe.single')).toBeUndefined();
});

test('overload goes to the declared fallback', async () => {
  const runs = [];
  for (let count = 0; count < 6; count++) runs.push(await arrive('probe.spared', '', undefined, { host: 'a' }));
  expect(await until(async () => (await bot.view(runs[5]))?.status === 'completed')).toBe(true);
  expect((await stepOf(runs[5]))?.skill).toBe('probe.ping@1.0.0');
  await finish(runs);
});

test('the steps of one run are never refused for each other', async () => {
  const run = await open(bot, { kind: 'template', template: 'fan', input: {} });
  expect(await finish([run])).toEqual(['completed']);
  expect(flight).toMatchObject({ most: 1, started: { length: 12 } });
});

test('skills share a resource, whose limit is the lowest that they declare, and an undo needs a slot too', async () => {
  const runs = [await arrive('probe.move'), await arrive('probe.save'), await arrive('probe.move')];
  const undo = await bot.local.engine.gate.check({ ...gateCall('probe.save@1.0.0'), op: 'undo' });
  expect(undo.kind).toBe('busy');
  await finish(runs);
  expect(flight.most).toBe(1);
});

test("a configured resource has that many slots, and a skill's own limit holds within it", async () => {
  const runs = [];
  for (const name of ['migrate', 'migrate', 'query', 'query']) runs.push(await arrive(`probe.${name}`, name));
  await until(() => flight.started.length >= 2);
  expect(flight.started).toEqual(['migrate', 'query']);
  await finish(runs);
  expect(flight.most).toBe(2);
});

test('a skill that declares no limit is bounded by the pool, with nothing stored', async () => {
  const runs = [];
  for (let count = 0; count < 8; count++) runs.push(await arrive('probe.read'));
  for await (const { sk } of bot.local.engine.state.query('slots')) expect(sk).not.toMatch(/probe.read/);
  expect(await finish(runs)).toEqual([...Array(7).fill('completed'), 'failed']);
  expect(flight.most).toBe(3);
});

test('a cancelled run gives up its place', async () => {
  const runs = [];
  for (const name of ['first', 'cancelled', 'last']) runs.push(await arrive('probe.single', name));
  await steer(bot.local.engine, runs[1], 'operator', { do: 'cancel' });
  await until(async () => (await bot.view(runs[1]))?.ended_at);
  expect(await finish(runs)).toEqual(['completed', 'cancelled', 'completed']);
  expect(flight.started).toEqual(['first', 'last']);
});

test('a slot is given back though the store fails at first', async () => {
  const run = await arrive('probe.single');
  const { middlewareStack } = rigged.parts.dynamo;
  let faults = 2;
  const fail = (next) => (args) =>
    args.input.Key?.pk?.S === 'slots' && faults-- > 0 ? Promise.reject(new Error('Throttled.')) : next(args);
  middlewareStack.add(fail, { name: 'fail' });
  await finish([run]).finally(() => middlewareStack.remove('fail'));
  expect(faults).toBeLessThan(0);
  expect(await bot.local.engine.state.get('slots', 'skill#probe.single')).toBeUndefined();
});

/** The next write of a line lands, but neither its reply nor the look at what became of it comes back. */
function loseNextReply() {
  const { middlewareStack } = rigged.parts.dynamo;
  let hasLanded = false;
  const lose = (next) => async (args) => {
    const reply = await next(args);
    if (hasLanded && args.input.Key?.pk?.S === 'slots') middlewareStack.remove('lose');
    else if (args.input.Item?.pk?.S === 'slots') hasLanded = true;
    else return reply;
    throw new Error('The reply was lost.');
  };
  middlewareStack.add(lose, { name: 'lose' });
  return () => hasLanded;
}

test('a slot that was taken by a write which seemed to fail is used, and given back', async () => {
  const hasLanded = loseNextReply();
  expect(await finish([await openCall(bot, 'probe.single')])).toEqual(['completed']);
  expect(hasLanded()).toBe(true);
  expect(await bot.local.engine.state.get('slots', 'skill#probe.single')).toBeUndefined();
});

test('the next in line is told, though passing the slot on seemed to fail, and so did telling it', async () => {
  const { engine } = bot.local;
  const told = [];
  const call = async ({ run }) => (told.push(run) === 1 ? Promise.reject(new Error('Throttled.')) : false);
  const capacity = new Capacity({ ...engine, call });
  const skill = engine.catalog().registry.resolve('probe.single');
  const [first, second] = [gateCall('probe.single@1.0.0'), gateCall('probe.single@1.0.0')];
  const permit = await capacity.guard(skill, first);
  expect((await capacity.guard(skill, second)).kind).toBe('busy');
  loseNextReply();
  await permit.release({ kind: 'replied' });
  expect(told).toEqual([second.run, second.run]);
});

test("separate workers share one limit, and a dead worker's slot lapses", async () => {
  const workers = [1, 2].map(() => assembleEngine({ ...rigged.parts, poolSize: undefined }));
  const ask = (index: number) => workers[index % 2].gate.check(gateCall('probe.single@1.0.0'));
  const verdicts = await Promise.all(Array.from({ length: 12 }, (_, index) => ask(index)));
  expect(
    verdicts
      .map(({ kind }) => kind)
      .sort()
      .join(' '),
  ).toMatch(/^(busy ){4}cleared( refused){7}$/);

  rigged.aheadMs += 46_000;
  expect((await ask(0)).kind).toBe('cleared');
  // On one machine, every other process is known to be dead.
  expect(await finish([await arrive('probe.single')])).toEqual(['completed']);
});
