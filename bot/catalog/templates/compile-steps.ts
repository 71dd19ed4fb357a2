import { conditionOf } from './expressions.ts';
import type { FileStep, TemplateFile } from './file-schema.ts';
import { compileValue } from './parameters.ts';
import type { Place, Report } from './read-file.ts';
import type { CallSpec, OnError, StepSpec } from './step-spec.ts';

/** A step as it was written, and what it compiles to. The spec's `needs` are filled in by `linkSteps`. */
export interface Node {
  written: FileStep;
  place: Place;
  spec: StepSpec;
  /** The `parallel` step that it is a member of. */
  group?: Node;
}

/** What the template, or a `parallel` step, hands down to its steps. */
interface Inherited {
  conditions: string[];
  approvers?: string[];
  onError?: OnError;
  finally?: boolean;
}

const DEFAULT_RETRIES = 2;
const DEFAULT_CONCURRENCY = 4;

const KINDS = ['skill', 'sleep', 'ask', 'parallel'] as const;
const COMPANIONS: [key: keyof FileStep, ...oneOf: (keyof FileStep)[]][] = [
  ['input', 'skill'],
  ['on_error', 'skill'],
  ['max_retries', 'skill'],
  ['retry_timeouts', 'skill'],
  ['fallback', 'skill'],
  ['optional', 'skill'],
  ['preapproved', 'skill'],
  ['for_each', 'skill'],
  ['approval', 'skill', 'parallel'],
  ['concurrency', 'for_each'],
  ['results', 'parallel'],
];

/** All of a template's steps as one flat list, in the order of the file, with each group after its members. */
export function compileSteps(file: TemplateFile, report: Report): Node[] {
  const inherited = { conditions: [], approvers: file.approval?.by };
  return [
    ...compileList(file.steps, ['steps'], inherited, report),
    ...compileList(file.finally, ['finally'], { ...inherited, finally: true }, report),
  ];
}

export function callOf({ spec }: Node): CallSpec | undefined {
  if (spec.kind === 'each') return spec.call;
  return spec.kind === 'call' ? spec : undefined;
}

function compileList(steps: FileStep[], listPlace: Place, inherited: Inherited, report: Report): Node[] {
  return steps.flatMap((written, index) => {
    const place = [...listPlace, index];
    checkKeys(written, place, report);
    const node: Node = { written, place, spec: specOf(written, place, inherited, report) };
    if (!written.parallel) return [node];

    const members = compileList(written.parallel, [...place, 'parallel'], handedDown(written, inherited), report);
    for (const member of members) member.group ??= node;
    return [...members, node];
  });
}

function handedDown(step: FileStep, inherited: Inherited): Inherited {
  return {
    conditions: [...inherited.conditions, ...ownConditions(step)],
    approvers: step.approval?.by ?? inherited.approvers,
    onError: step.results === 'partial' ? 'skip' : undefined,
    finally: inherited.finally,
  };
}

function specOf(step: FileStep, place: Place, inherited: Inherited, report: Report): StepSpec {
  const { name, parallel, ask, sleep, for_each: items } = step;
  const conditions = [...inherited.conditions, ...ownConditions(step)];
  const common = { name, needs: [], if: allOf(conditions), finally: inherited.finally };
  if (parallel) return { kind: 'group', ...common, members: parallel.map((member) => member.name) };
  if (sleep !== undefined) return { kind: 'sleep', ...common, duration: String(sleep) };
  if (ask) {
    const schema = compileValue({ ...ask, name: 'value' }, [...place, 'ask'], report);
    return { kind: 'ask', ...common, question: ask.question, schema };
  }

  const call: CallSpec = { kind: 'call', ...common, ...callFields(step, inherited) };
  if (items === undefined) return call;
  return {
    kind: 'each',
    ...common,
    if: allOf(inherited.conditions),
    items,
    concurrency: step.concurrency ?? DEFAULT_CONCURRENCY,
    call: { ...call, if: allOf(ownConditions(step)) },
  };
}

function callFields(step: FileStep, inherited: Inherited): Omit<CallSpec, 'kind' | 'name' | 'needs'> {
  const { fallback } = step;
  return {
    skill: step.skill ?? '',
    input: step.input ?? {},
    author: 'template',
    onError: onErrorOf(step, inherited),
    maxRetries: step.max_retries ?? (step.on_error === 'retry' ? DEFAULT_RETRIES : undefined),
    retryTimeouts: step.retry_timeouts,
    fallback: fallback?.skill
      ? { skill: fallback.skill, input: fallback.input }
      : fallback && { value: fallback.value },
    preapproved: step.preapproved,
    approvers: step.approval?.by ?? inherited.approvers,
  };
}

/** `retry` and `fallback` say what to try first. When that is spent, a partial group still goes on without the step. */
function onErrorOf({ on_error: policy, fallback }: FileStep, inherited: Inherited): OnError | undefined {
  // Saying nothing is what selects the skill's own fallback.
  if (policy === 'fallback' && !fallback) return undefined;
  if (policy === 'retry' || policy === 'fallback') return inherited.onError ?? 'fail';
  return policy ?? inherited.onError;
}

function ownConditions(step: FileStep): string[] {
  return step.if === undefined ? [] : [conditionOf(step.if)];
}

function allOf(conditions: string[]): StepSpec['if'] {
  return conditions.length > 1 ? conditions : conditions[0];
}

function checkKeys(step: FileStep, place: Place, report: Report): void {
  const has = (key: keyof FileStep): boolean => step[key] !== undefined;
  const kinds = KINDS.filter(has);
  if (kinds.length !== 1) {
    report(place, `A step has exactly one of ${KINDS.join(', ')}. ${step.name} has ${kinds.join(' and ') || 'none'}.`);
    return;
  }
  for (const [key, ...oneOf] of COMPANIONS) {
    if (has(key) && !oneOf.some(has)) report([...place, key], `is only for a step with ${oneOf.join(' or ')}.`);
  }
  const { fallback } = step;
  const isSound = fallback?.skill ? fallback.value === undefined : fallback?.value !== undefined && !fallback.input;
  if (fallback && !isSound) report([...place, 'fallback'], 'must be { skill, input } or { value }.');
}
