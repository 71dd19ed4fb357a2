import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { answerOf } from '../../bot/engine/report/answer.ts';
import { openFolderFiles } from '../../bot/homes/local/folder-files.ts';
import { testStore } from '../support/store.ts';
import { FATES, graphOf, KINDS, simulate } from './simulation.ts';

const store = await testStore();
const files = await openFolderFiles(store.dir);
afterAll(() => files.close().then(store.close));

const step = fc.record({
  kind: fc.constantFrom(...Object.keys(KINDS)),
  needs: fc.array(fc.nat(), { maxLength: 3 }),
  onError: fc.constantFrom('fail', 'skip', 'pause', 'rollback', 'rollback'),
  maxRetries: fc.nat(2),
});

const graph = fc
  .array(step, { minLength: 2, maxLength: 8, size: 'max' })
  .map((steps) => graphOf(steps, () => ({ onError: 'fail' })));

const write = fc.option(fc.integer({ min: 1, max: 6 }), { nil: undefined, freq: 2 });
const worker = fc.record({
  freezeAt: write,
  freezesAfterWrite: fc.boolean(),
  thaws: fc.boolean(),
  losesReplyAt: write,
});

const world = fc.record({
  steps: graph,
  fates: fc.array(fc.oneof(fc.constant('ok'), fc.constantFrom(...FATES)), { maxLength: 20, size: 'max' }),
  rounds: fc.array(fc.array(worker, { minLength: 1, maxLength: 2 }), { maxLength: 8, size: 'max' }),
  cancelAt: fc.nat(30),
});

function ancestorsOf(steps, name) {
  return steps.find((it) => it.name === name).needs.flatMap((need) => [need, ...ancestorsOf(steps, need)]);
}

function expectOrder(steps, calls) {
  const work = steps.filter((it) => !it.finally);
  for (const { op, step: name, run } of calls) {
    const phaseOf = (other) => run.steps.get(other).phase;
    if (op === 'run' && work.some((it) => it.name === name)) {
      for (const need of ancestorsOf(steps, name)) expect(['completed', 'skipped']).toContain(phaseOf(need));
    }
    if (op !== 'undo') continue;
    const builtOnIt = work.filter((it) => ancestorsOf(steps, it.name).includes(name.replace('undo:', '')));
    for (const later of builtOnIt.filter((it) => run.steps.has(`undo:${it.name}`))) {
      expect(['completed', 'skipped']).toContain(phaseOf(`undo:${later.name}`));
    }
  }
}

function expectSingleEffects(run, calls) {
  for (const { spec, phase } of run.steps.values()) {
    const own = calls.filter((call) => call.step === spec.name);
    const effects = own.filter((call) => call.acted).length;
    expect(new Set(own.map((call) => call.key)).size).toBeLessThanOrEqual(1);
    if (/write|send/.test(spec.skill)) expect(effects).toBeLessThanOrEqual(1);
    if (phase === 'completed' || phase === 'undone') expect(effects).toBeGreaterThan(0);
    // An effect is never passed off as a plain failure, which a rollback would leave in place unannounced.
    if (effects > 0 && !spec.skill.includes('read') && phase === 'failed') {
      expect(answerOf(run).text).toContain(`${spec.name} was cut off, and may have had its effect`);
    }
  }
}

test('through failures, duplicate wakes, competing workers and lost replies, every run ends, in order, with no effect twice', async () => {
  const seen = new Set();
  const holds = async (given) => {
    const { run, calls } = await simulate({ store, files }, given);
    expect(run.outcome).toBeDefined();
    expectOrder(given.steps, calls);
    expectSingleEffects(run, calls);
    if (!run.cancelled) expect(run.steps.get(given.steps.at(-1).name).phase).not.toBe('pending');
    if (run.outcome.status === 'rolled_back') {
      const left = [...run.steps.values()].filter(
        ({ spec, phase }) => /set|write/.test(spec.skill) && phase === 'completed',
      );
      expect(left.filter(({ spec }) => !spec.finally && !spec.undoes)).toEqual([]);
    }
    seen.add(run.outcome.status);
    for (const { closed } of run.prompts) seen.add(closed.how);
    for (const { op } of calls) seen.add(op);
  };
  await fc.assert(fc.asyncProperty(world, holds), {
    seed: Number(process.env.SEED ?? 20_261),
    numRuns: Number(process.env.RUNS ?? 80),
    endOnFailure: true,
  });

  // The worlds did reach the cases that the property is about.
  expect([...seen]).toEqual(
    expect.arrayContaining(['completed', 'failed', 'cancelled', 'rolled_back', 'settle', 'retry', 'undo', 'poll']),
  );
});
