import { beforeEach, expect, test } from 'vitest';
import { assembleEngine } from '../../../../../bot/homes/assemble-engine.ts';
import { sharedProbeBot } from '../../../../support/bot.ts';
import { admin, call, gateCall, rig } from '../../../../support/governed.ts';
import { probe } from '../../../../support/probes.ts';

/** With `fake`, a call comes to that at once. Any other call reaches the real probe. */
const rigged = rig(({ invoke }) => ({
  invoke: async (skill, event) => {
    const { fake, ms } = event.input;
    if (!fake) return invoke(skill, event);
    invoked += 1;
    if (ms) await new Promise((done) => setTimeout(done, ms));
    return typeof fake === 'number'
      ? { kind: 'replied', reply: { code: fake, message: 'So it went.', data: {} }, durationMs: 1 }
      : { kind: 'lost', cause: fake, message: 'It was lost.' };
  },
  poolSize: undefined,
}));
let invoked = 0;
const url = { type: 'object', properties: { url: { type: 'string' }, method: { type: 'string' } } };
const bot = await sharedProbeBot({
  adapt: rigged.adapt,
  config: { breaker: {} },
  files: {
    'skills/probe/read@0.9.0/skill.yaml': probe('Reads a gauge.', { version: '0.9.0' }),
    'skills/probe/main/skill.yaml': probe('Has a spare.', { fallback: 'probe.hasty' }),
    'skills/probe/fetch/skill.yaml': probe('Fetches a page.', {
      input: url,
      destinations: ['url'],
      effect: 'irreversible',
      no_effect_when: { method: ['GET'] },
      uses: { network: 'internet' },
    }),
  },
});
const workers = [bot.local.engine, assembleEngine(rigged.parts)];
let turn = 0;

/** Through the gate of two workers in turn. True if the call was let through. */
async function attempt(input: object, skill = 'probe.read@1.0.0') {
  const verdict = await workers[turn++ % 2].gate.check(gateCall(skill, input));
  if (verdict.kind === 'cleared') await verdict.invoke(Date.now() + 5_000);
  return verdict.kind === 'cleared';
}
async function inARow(fakes: unknown[], skill?: string, input = {}) {
  for (const fake of fakes) expect(await attempt({ fake, ...input }, skill)).toBe(true);
}
const fifty = (inputOf: (index: number) => object) =>
  Promise.all(Array.from({ length: 50 }, (_, at) => attempt(inputOf(at))));
const isClosed = (skill?: string) => attempt({ fake: 400 }, skill);
const FIVE = [500, 'crash', 'timeout', 503, 'garbage'];

beforeEach(async () => {
  invoked = 0;
  await Promise.all(bot.local.engine.catalog().registry.skills.map((skill) => bot.local.engine.breakers.reset(skill)));
});

test('five failures in a row, on any workers, open that version and no other', async () => {
  await inARow(FIVE);
  expect(await isClosed()).toBe(false);
  expect(await isClosed('probe.read@0.9.0')).toBe(true);
});

test('a success ends the row, and so do 30 seconds', async () => {
  await inARow([500, 500, 500, 500, 200, 500, 500, 500, 500]);
  rigged.aheadMs += 31_000;
  await inARow([500, 500, 500, 500]);
  expect(await isClosed()).toBe(true);
});

test('bad input never opens it', async () => {
  await inARow([400, 404, 413, 422, 429, 400, 400]);
  expect(await isClosed()).toBe(true);
});

test("a website's faults do not open a skill that goes anywhere, though its own crashes do", async () => {
  const fetch = 'probe.fetch@1.0.0';
  await inARow([502, 504, 'timeout', 502, 502, 502], fetch, { url: 'a', method: 'GET' });
  await inARow(Array(6).fill('crash'), fetch, { url: 'a', method: 'POST' });
  await inARow(Array(5).fill('crash'), fetch, { url: 'a', method: 'GET' });
  expect(await isClosed(fetch)).toBe(false);
});

test('50 calls at once do not trip a healthy breaker, though some of them fail', async () => {
  const passed = await fifty((index) => ({ fake: index % 8 === 0 ? 500 : 200, ms: 60 + index * 10 }));
  expect(passed).not.toContain(false);
  expect(await isClosed()).toBe(true);
});

test('none of 50 calls at once slips past an open breaker, and after ten minutes exactly one probes it', async () => {
  await inARow(FIVE);
  invoked = 0;
  rigged.aheadMs += 590_000;
  await fifty(() => ({ fake: 200 }));
  expect(invoked).toBe(0);

  rigged.aheadMs += 11_000;
  await fifty(() => ({ fake: 500, ms: 20 }));
  expect(invoked).toBe(1);
  expect(await isClosed()).toBe(false);

  rigged.aheadMs += 601_000;
  await inARow([400, 200]);
  expect(await fifty(() => ({ fake: 200 }))).not.toContain(false);
});

test('a probe whose worker dies is replaced', async () => {
  await inARow(FIVE);
  rigged.aheadMs += 601_000;
  expect((await workers[1].gate.check(gateCall('probe.read@1.0.0'))).kind).toBe('cleared');
  expect(await isClosed()).toBe(false);
  rigged.aheadMs += 46_000;
  expect(await isClosed()).toBe(true);
});

test('a healthy call writes nothing to the store', async () => {
  const commands: string[] = [];
  const { middlewareStack } = rigged.parts.dynamo;
  const note =
    (next, { commandName }) =>
    (args) =>
      commands.push(commandName) && next(args);
  await inARow([200, 200]);
  middlewareStack.add(note, { name: 'note' });
  await inARow([200]).finally(() => middlewareStack.remove('note'));
  expect(new Set(commands)).toEqual(new Set(['GetItemCommand']));
});

test('an open skill is explained, leaves the shortlist, and comes back when an admin resets it', async () => {
  for (let count = 0; count < 5; count++) await call(bot, 'probe.read', { fault: 500 });
  expect(await call(bot, 'probe.read')).toMatchObject({
    code: 503,
    message: expect.stringMatching(/paused.*10 minutes/),
    attempts: 0,
  });
  const asked = await bot.finished((await bot.ask('read the gauge')).run);
  expect(asked.shortlist?.candidates.map(({ id }) => id)).not.toContain('probe.read');
  expect(asked.steps).toEqual({});
  expect(asked.reply).toMatch(/probe.read is paused/);

  expect((await admin(bot, 'health probe.read')).reply).toMatch(/2 of 2 are healthy. Paused.*probe.read@1.0.0/);
  await admin(bot, 'reset probe.read');
  expect((await call(bot, 'probe.read')).status).toBe('completed');
});

test('an open skill goes to its fallback', async () => {
  await inARow(FIVE, 'probe.main@1.0.0');
  expect(await call(bot, 'probe.main', { fake: 200 })).toMatchObject({
    status: 'completed',
    skill: 'probe.hasty@1.0.0',
  });
});

test('a health result is cached for a minute', async () => {
  const checks = () => bot.ledger().filter(({ op }) => op === 'health').length;
  const before = checks();
  for (const _ of [1, 2]) await admin(bot, 'health probe.page');
  expect(checks()).toBe(before + 1);
  rigged.aheadMs += 61_000;
  await admin(bot, 'health probe.page');
  expect(checks()).toBe(before + 2);
});
