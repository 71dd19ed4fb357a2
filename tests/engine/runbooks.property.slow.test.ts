import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { compileAll } from '../../bot/catalog/templates/compile-all.ts';
import { readTemplateFile } from '../../bot/catalog/templates/read-file.ts';
import { answerOf } from '../../bot/engine/report/answer.ts';
import { openFolderFiles } from '../../bot/homes/local/folder-files.ts';
import { testStore } from '../support/store.ts';
import { FATES, registry, SUCCESS, simulate } from './simulation.ts';

const store = await testStore();
const files = await openFolderFiles(store.dir);
afterAll(() => files.close().then(store.close));

const MAX_TRIES = 3;
const onError = fc.constantFrom('fail', 'skip', 'pause', 'rollback');
const call = fc.record({ skill: fc.constantFrom('sim.read', 'sim.set', 'sim.write', 'sim.send'), on_error: onError });
const until = onError.map((on_error) => ({
  skill: 'sim.read',
  until: 'output.isReady',
  max_tries: MAX_TRIES,
  on_error,
}));
const ask = fc.record({
  ask: fc.constant({ question: 'Yes?', timeout: '2m' }),
  on_error: onError,
  max_retries: fc.nat(1),
});

/** A step needs only the one before it, or nothing. Each template ends with its own clean-up. */
function templateOf(name: string, inner?: string) {
  const kinds = [
    call,
    call,
    until,
    ask,
    ...(inner ? [fc.constant({ template: inner }), fc.constant({ template: inner })] : []),
  ];
  return fc
    .array(fc.tuple(fc.oneof(...kinds), fc.boolean()), { minLength: 1, maxLength: 3, size: 'max' })
    .map((steps) => ({
      template: name,
      description: name,
      steps: steps.map(([step, follows], index) => ({
        name: `s${index}`,
        ...step,
        needs: follows && index > 0 ? [`s${index - 1}`] : [],
      })),
      finally: [{ name: 'tidy', skill: 'sim.write' }],
      reply: SUCCESS,
    }));
}

const write = fc.option(fc.integer({ min: 1, max: 6 }), { nil: undefined, freq: 2 });
const worker = fc.record({
  freezeAt: write,
  freezesAfterWrite: fc.boolean(),
  thaws: fc.boolean(),
  losesReplyAt: write,
});
const world = fc.record({
  files: fc.tuple(templateOf('sim', 'middle'), templateOf('middle', 'leaf'), templateOf('leaf')),
  fates: fc.array(fc.oneof({ arbitrary: fc.constant('ok'), weight: 4 }, fc.constantFrom(...FATES)), {
    maxLength: 20,
    size: 'max',
  }),
  readiness: fc.array(fc.boolean(), { maxLength: 8, size: 'max' }),
  answers: fc.array(fc.boolean(), { maxLength: 4 }),
  rounds: fc.array(fc.array(worker, { minLength: 1, maxLength: 2 }), { maxLength: 8, size: 'max' }),
  cancelAt: fc.nat(60),
});

function compile(written) {
  const sources = written.map((file) => [
    file.template,
    { ...readTemplateFile('', stringify(file)), name: file.template },
  ]);
  return compileAll(new Map(sources), registry).find(({ name }) => name === 'sim');
}

const isPassed = ({ phase }) => ['completed', 'skipped', 'undone'].includes(phase);
const within = (run, prefix: string) =>
  [...run.steps.values()].filter(({ spec }) => spec.name.startsWith(`${prefix}.`));

/** What the author wrote as `needs` holds across templates: all of an inner one, clean-up too, comes first. */
function expectOrder(written, calls) {
  for (const { step: name, run } of calls.filter(({ op }) => op === 'run')) {
    const path = name.split('.');
    for (const [depth, own] of path.entries()) {
      const [need] = written[depth].steps.find((step) => step.name === own)?.needs ?? [];
      const before = need && [...path.slice(0, depth), need].join('.');
      if (before)
        expect([run.steps.get(before), ...within(run, before)].every(isPassed), `${name} after ${before}`).toBe(true);
    }
  }
}

function expectConditions(steps, calls, seen: Set<string>) {
  for (const { spec, phase, output, message, tries } of steps.filter(({ spec }) => spec.until)) {
    const looks = calls.filter(({ step, isReady }) => step === spec.name && isReady !== undefined);
    if (phase === 'completed') expect(output.isReady).toBe(true);
    if (phase === 'completed' && looks.length > 1) seen.add('held at last');
    if (/did not hold/.test(message)) seen.add('never held');
    expect(tries).toBeLessThan(MAX_TRIES);
  }
}

function expectAnswers(steps, prompts, seen: Set<string>) {
  for (const { spec, phase, message } of steps.filter(({ spec }) => spec.kind === 'ask')) {
    const asked = prompts.filter(({ prompt }) => prompt.kind === 'question' && prompt.step === spec.name);
    const answered = asked.filter(({ answer }) => answer);
    expect(asked.length).toBeLessThanOrEqual(spec.maxRetries + 1);
    expect(phase === 'completed').toBe(answered.length > 0 && phase !== 'open');
    for (const { prompt, closed } of answered) expect(closed.at).toBeLessThan(prompt.expiresAt);
    if (/Nobody answered/.test(message)) seen.add('timed out');
    if (phase === 'completed') seen.add('answered');
  }
}

function expectCleanup(run, calls, seen: Set<string>) {
  for (const [name, { phase }] of run.steps) {
    const template = /^(?!undo:)(.*)\.tidy$/.exec(name)?.[1];
    if (!template) continue;
    const hasBegun = run.steps.get(`${template}:input`).phase === 'completed';
    if (!hasBegun) expect(calls.filter(({ step }) => step === name)).toEqual([]);
    else if (!run.cancelled) expect(phase).not.toBe('pending');
    seen.add(hasBegun ? `began at depth ${template.split('.').length}` : 'never began');
  }
}

test('nested templates with waits and timeouts end, in order, with no effect twice and each clean-up run once its template began', async () => {
  const seen = new Set<string>();
  const holds = async ({ files: written, ...given }) => {
    const { run, calls } = await simulate({ store, files }, { ...given, template: compile(written) });
    expect(run.outcome).toBeDefined();
    expectOrder(written, calls);
    const steps = [...run.steps.values()];
    expectConditions(steps, calls, seen);
    expectAnswers(steps, run.prompts, seen);
    expectCleanup(run, calls, seen);
    for (const { spec } of steps.filter(({ spec }) => /write|send/.test(spec.skill))) {
      expect(calls.filter(({ step, acted }) => step === spec.name && acted).length).toBeLessThanOrEqual(1);
    }
    const { text } = answerOf(run);
    if (run.outcome.status !== 'completed') expect(text).not.toContain(SUCCESS);
    else if ([...run.steps.values()].some(({ bypass }) => bypass?.kind === 'skipped'))
      expect(text).toMatch(/^\S+ was /);
    seen.add(run.outcome.status);
  };
  await fc.assert(fc.asyncProperty(world, holds), {
    seed: Number(process.env.SEED ?? 17),
    numRuns: Number(process.env.RUNS ?? 60),
    endOnFailure: true,
  });

  const reached = ['completed', 'failed', 'rolled_back', 'held at last', 'never held', 'timed out', 'answered'];
  expect([...seen]).toEqual(expect.arrayContaining([...reached, 'began at depth 2', 'never began']));
});
