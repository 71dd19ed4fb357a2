import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { viewOf } from '../../bot/engine/report/view.ts';
import { openFolderFiles } from '../../bot/homes/local/folder-files.ts';
import { testStore } from '../support/store.ts';
import { graphOf, KINDS, SUCCESS, simulate } from './simulation.ts';

const store = await testStore();
const files = await openFolderFiles(store.dir);
afterAll(() => files.close().then(store.close));

const NEVER = '{{ false }}';
const step = fc.record({
  kind: fc.constantFrom('read', ...Object.keys(KINDS)),
  needs: fc.array(fc.nat(), { maxLength: 2 }),
  onError: fc.constantFrom('fail', 'fail', 'fail', 'skip', 'skip', 'pause', 'rollback'),
  maxRetries: fc.nat(1),
  fallback: fc.constantFrom(...Array(7), { value: {} }),
  if: fc.constantFrom(...Array(7), NEVER),
});

/** The `finally` step has an effect. */
const graph = fc
  .array(step, { minLength: 3, maxLength: 5, size: 'max' })
  .map((steps) => graphOf(steps, ({ skill }) => ({ skill: skill === 'sim.read' ? 'sim.send' : skill })));

const fate = fc.constantFrom('ok', 'ok', 'ok', 'ok', 'rejected', 'rejected', 'broken', 'lost_before', 'lost_after');
const world = fc.record({
  steps: graph,
  fates: fc.array(fate, { minLength: 3, maxLength: 8, size: 'max' }),
  choices: fc.array(fc.constantFrom('retry', 'resume', 'skip'), { minLength: 1, maxLength: 3 }),
  confirmed: fc.boolean(),
});

/** What happened is read from the skills and the person, and never from the run. */
function expectNothingUnsaid({ steps }, { run, calls, chosen }) {
  const { status, reply } = viewOf(run);
  expect(reply.includes(SUCCESS)).toBe(status === 'completed');
  if (status !== 'completed') return;
  expect(chosen.filter((it) => it.do === 'skip')).toEqual([]);
  const missed = steps.filter((it) => it.if !== NEVER && !calls.some((call) => call.step === it.name && call.acted));
  for (const { name, skill } of missed) {
    expect(skill).toBe('sim.read');
    expect(reply.slice(0, reply.indexOf(SUCCESS))).toContain(name);
  }
  return missed.length > 0 && 'completed without a step';
}

/** At each effect, by the journal as it stood just then. An idempotent skill acts once for each key. */
function expectApproved({ steps, confirmed }, { calls }) {
  const effects = new Map(steps.map(({ name }) => [name, new Set()]));
  for (const call of calls.filter(({ op, acted }) => op === 'run' && acted)) {
    const { skill } = steps.find(({ name }) => name === call.step);
    if (skill === 'sim.read') continue;
    const approvals = call.run.prompts.filter(
      ({ prompt, closed }) => closed?.how === 'approved' && prompt.calls.some(({ step }) => step === call.step),
    );
    const sofar = effects.get(call.step).add(skill === 'sim.set' ? call.key : call);
    expect(sofar.size).toBeLessThanOrEqual(approvals.length + Number(confirmed));
  }
  return [...effects.values()].some(({ size }) => size > 1) && 'an effect twice';
}

test('through failures, skips and retries, no run completes with something unsaid, and no effect outnumbers its approvals', async () => {
  const seen = new Set();
  const holds = async (given) => {
    const result = await simulate({ store, files }, given);
    seen.add(expectNothingUnsaid(given, result)).add(expectApproved(given, result)).add(result.run.outcome.status);
    for (const choice of result.chosen) seen.add(choice.do);
  };
  await fc.assert(fc.asyncProperty(world, holds), {
    seed: Number(process.env.SEED ?? 12),
    numRuns: Number(process.env.RUNS ?? 40),
    endOnFailure: true,
  });

  // The worlds did reach the cases that the property is about.
  const cases = ['completed without a step', 'an effect twice', 'partial', 'failed', 'skip', 'retry', 'resume'];
  expect([...seen]).toEqual(expect.arrayContaining(cases));
});
