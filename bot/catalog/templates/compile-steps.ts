import { callIn } from './catalog.ts';
import { checkKeys } from './check-keys.ts';
import { conditionOf } from './expressions.ts';
import type { FileStep, TemplateFile } from './file-schema.ts';
import { compileValue } from './parameters.ts';
import type { Place, Report } from './read-file.ts';
import type { AskSpec, CallSpec, OnError, StepSpec } from './step-spec.ts';
import type { Template } from './template.ts';

/** A step as it was written, and what it compiles to. The spec's `needs` are filled in by `linkSteps`. */
export interface Node {
  written: FileStep;
  place: Place;
  spec: StepSpec;
  /** The `parallel` step that it is a member of. */
  group?: Node;
  nested?: Nested;
}

/** The template that a step uses, and what the step hands down to that template's steps. */
export interface Nested {
  template: Template;
  approvers?: string[];
  onError?: OnError;
}

/** A compiled template, or why there is none. */
export type FindTemplate = (name: string) => Template | string;

/** What the template, or a `parallel` step, hands down to its steps. */
interface Inherited {
  conditions: string[];
  approvers?: string[];
  onError?: OnError;
  finally?: boolean;
  find: FindTemplate;
}

const DEFAULT_RETRIES = 2;
const DEFAULT_CONCURRENCY = 4;
const DEFAULT_EVERY = '30s';
const DEFAULT_TRIES = 20;
const MAX_DEPTH = 5;

/** All of a template's steps as one flat list, in the order of the file, with each group after its members. */
export function compileSteps(file: TemplateFile, find: FindTemplate, report: Report): Node[] {
  const inherited = { conditions: [], approvers: file.approval?.by, find };
  return [
    ...compileList(file.steps, ['steps'], inherited, report),
    ...compileList(file.finally, ['finally'], { ...inherited, finally: true }, report),
  ];
}

export function callOf({ spec }: Node): CallSpec | undefined {
  return callIn(spec);
}

function compileList(steps: FileStep[], listPlace: Place, inherited: Inherited, report: Report): Node[] {
  return steps.flatMap((written, index) => {
    const place = [...listPlace, index];
    checkKeys(written, place, report);
    const node: Node = { written, place, spec: specOf(written, place, inherited, report) };
    if (written.template) node.nested = nestedOf(written, place, inherited, report);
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
    find: inherited.find,
  };
}

function nestedOf(step: FileStep, place: Place, inherited: Inherited, report: Report): Nested | undefined {
  const refuse = (key: string, message: string): undefined => void report([...place, key], message);
  const template = inherited.find(step.template ?? '');
  if (typeof template === 'string') return refuse('template', template);
  if (template.depth >= MAX_DEPTH) return refuse('template', `Templates go at most ${MAX_DEPTH} deep in each other.`);
  const onError = step.on_error ?? inherited.onError;
  if (onError && onError !== 'fail' && onError !== 'pause' && onError !== 'rollback') {
    const fix = `Say so on the steps of ${template.name}. Here, on_error is fail, pause or rollback.`;
    return refuse('on_error', `A template cannot be skipped, retried or replaced half-way. ${fix}`);
  }
  return {
    template,
    approvers: step.approval?.by ?? inherited.approvers,
    onError: onError === 'fail' ? undefined : onError,
  };
}

function specOf(step: FileStep, place: Place, inherited: Inherited, report: Report): StepSpec {
  const { name, parallel, template, ask, sleep, for_each: items } = step;
  const conditions = [...inherited.conditions, ...ownConditions(step)];
  const common = { name, needs: [], if: allOf(conditions), finally: inherited.finally };
  if (parallel) return { kind: 'group', ...common, members: parallel.map((member) => member.name) };
  if (sleep !== undefined) return { kind: 'sleep', ...common, duration: String(sleep) };
  if (template) return { kind: 'value', ...common, value: {}, template };
  if (ask) {
    const { question, to, timeout } = ask;
    const schema = compileValue({ ...ask, name: 'value' }, [...place, 'ask'], report);
    return {
      kind: 'ask',
      ...common,
      question,
      schema,
      to,
      timeout: timeout?.toString(),
      ...ifUnanswered(step, inherited),
    };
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

function ifUnanswered(step: FileStep, inherited: Inherited): Partial<AskSpec> {
  if (step.ask?.timeout === undefined && step.ask?.to === undefined) return {};
  const { onError, maxRetries, fallback, approvers } = callFields(step, inherited);
  if (!fallback || 'value' in fallback) return { onError, maxRetries, fallback };
  const { skill, input = {} } = fallback;
  const common = { name: step.name, needs: [], finally: inherited.finally };
  return {
    onError,
    maxRetries,
    call: { kind: 'call', ...common, skill, input, author: 'template', onError, approvers },
  };
}

function callFields(step: FileStep, inherited: Inherited): Omit<CallSpec, 'kind' | 'name' | 'needs'> {
  const { fallback, until, every = DEFAULT_EVERY, max_tries: maxTries = DEFAULT_TRIES } = step;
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
    until: until === undefined ? undefined : { condition: conditionOf(until), every: String(every), maxTries },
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
