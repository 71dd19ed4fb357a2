/**
 * A template in a template is inlined, so that the engine sees one flat graph. For the step `page`:
 *
 *   page.NAME          each inner step. As a variable: an inner parameter or variable that is known at the start
 *   page:input.NAME    an inner parameter or variable that has to wait for a step
 *   page:input         holds the step's `needs` and `if`, and checks the parameters
 *   page               ends after all of them, with the inner `output`
 */
import type { Input } from '../registry/json-schema.ts';
import { callIn, namesShown } from './catalog.ts';
import type { Nested, Node } from './compile-steps.ts';
import { referencedSteps, references } from './expressions.ts';
import type { Report } from './read-file.ts';
import { type Renaming, renamed } from './rename.ts';
import type { AskSpec, CallSpec, StepSpec, ValueSpec } from './step-spec.ts';
import type { Template } from './template.ts';

/** What an inner template adds to the one that uses it. */
export type Inlined = Required<Pick<Template, 'steps' | 'variables' | 'defaults' | 'innerLocks' | 'uses'>>;

/** The node must be linked. Its own spec becomes the last of the steps. */
export function inline(node: Node, nested: Nested, report: Report): Inlined {
  const { template } = nested;
  const closing = node.spec as ValueSpec;
  const prefix = `${closing.name}.`;
  const { renaming, bindings, variables, defaults } = bind(closing, node.written.input ?? {}, template);
  const parameters = Object.keys(template.parameters.properties ?? {});
  const entry: ValueSpec = {
    kind: 'value',
    name: `${closing.name}:input`,
    needs: [...closing.needs, ...bindings.map(({ name }) => name)],
    if: closing.if,
    finally: closing.finally,
    value: renamed(Object.fromEntries(parameters.map((name) => [name, `{{ ${name} }}`])), renaming),
    schema: template.parameters,
    onError: nested.onError,
  };

  const work = [entry.name, ...template.steps.flatMap((step) => (step.finally ? [] : [prefix + step.name]))];
  const inner = template.steps.map((step) => adopt(step, { entry, work, renaming, nested }));
  const innerLocks = renamed([template.lock ?? [], template.innerLocks ?? []].flat(), renaming);
  if (referencedSteps(innerLocks).length > 0) {
    const fix = 'so what it is made of cannot come from a step.';
    report([...node.place, 'input'], `The lock of ${template.name} is taken before any step runs, ${fix}`);
  }

  const last: ValueSpec = {
    ...closing,
    needs: inner.map(({ name }) => name),
    ...renamed({ value: template.output ?? {}, reply: template.reply, mentions: template.mentions }, renaming),
    shown: namesShown(template.steps, template.show).map((name) => prefix + name),
  };
  const uses = [template.name, ...(template.uses ?? [])];
  return { steps: [...bindings, entry, ...inner, last], variables, defaults, innerLocks, uses };
}

interface Bound extends Pick<Inlined, 'variables' | 'defaults'> {
  renaming: Renaming;
  bindings: ValueSpec[];
}

/** Each value waits only for what it reads, so that the first preview shows all that can be known by then. */
function bind({ name: step, finally: isFinally }: ValueSpec, input: Input, template: Template): Bound {
  const renaming: Renaming = { prefix: `${step}.`, values: new Map() };
  const bound: Bound = { renaming, bindings: [], variables: {}, defaults: {} };

  function give(name: string, value: unknown, preset: unknown): void {
    const needs = referencedSteps(value);
    if (needs.length > 0 || references(value).some(([root, fact]) => root === 'run' && fact === 'ok')) {
      bound.bindings.push({ kind: 'value', name: `${step}:input.${name}`, needs, finally: isFinally, value, preset });
      renaming.values.set(name, `steps['${step}:input.${name}'].output`);
    } else {
      bound.variables[`${step}.${name}`] = value;
      if (preset !== undefined) bound.defaults[`${step}.${name}`] = preset;
      renaming.values.set(name, `['${step}.${name}']`);
    }
  }

  const loops = [...JSON.stringify(template).matchAll(/\bfor +([\w-]+) +in\b/g)].map(([, variable]) => variable);
  for (const [name, { default: preset }] of Object.entries(template.parameters.properties ?? {})) {
    // A parameter that is handed on keeps its name, so that it is still sealed if it ends up where a credential goes.
    const outer = typeof input[name] === 'string' && /^\{\{ *([A-Za-z][\w-]*) *\}\}$/.exec(input[name])?.[1];
    if (outer && preset === undefined && ![...loops, 'output'].includes(outer)) renaming.values.set(name, outer);
    else give(name, input[name] ?? null, preset);
  }
  for (const [name, value] of Object.entries(template.variables))
    give(name, renamed(value, renaming), template.defaults?.[name]);
  return bound;
}

interface Host {
  entry: ValueSpec;
  /** The steps that the inner `finally` steps come after. */
  work: string[];
  renaming: Renaming;
  nested: Nested;
}

/** `isHeld` is for the call that a `for_each` or a question holds, which its holder's conditions already cover. */
function adopt<Spec extends StepSpec>(original: Spec, host: Host, isHeld = false): Spec {
  const { renaming, nested } = host;
  const own = (name: string): string => renaming.prefix + name;
  const spec: StepSpec = { ...renamed(original, renaming), ...literalsOf(original), name: own(original.name) };
  const { conditions, ...order } = placeOf(original, host);
  const all = [isHeld ? [] : conditions, spec.if ?? []].flat();
  Object.assign(spec, order, { if: all.length > 0 ? all : undefined });

  if (spec.kind === 'group') spec.members = spec.members.map(own);
  if (spec.kind === 'value') spec.shown = spec.shown?.map(own);
  if (spec.kind === 'call') adoptCall(spec, original as CallSpec, host);
  if (nested.onError && mayFail(spec) && (spec.onError ?? 'fail') === 'fail') spec.onError = nested.onError;
  const call = spec.kind === 'call' ? undefined : callIn(original);
  return (call ? { ...spec, call: adopt(call, host, true) } : spec) as Spec;
}

/** When an inner step runs, in the graph of the whole. */
function placeOf(
  step: StepSpec,
  { entry, work, renaming }: Host,
): Pick<StepSpec, 'needs' | 'finally' | 'after'> & { conditions: string[] } {
  const own = (name: string): string => renaming.prefix + name;
  const after = step.finally ? (step.after?.map(own) ?? work) : [];
  const isFinally = step.finally || entry.finally;
  // A `finally` step runs however those before it ended, so it must be told when the template never began.
  const hasBegun = isFinally ? [`{{ steps['${entry.name}'].status == 'completed' }}`] : [];
  return {
    conditions: [entry.if ?? [], hasBegun].flat(),
    needs: [...new Set([entry.name, ...step.needs.map(own), ...(entry.finally ? after : [])])],
    finally: isFinally,
    after: step.finally && !entry.finally ? after : undefined,
  };
}

function mayFail(spec: StepSpec): spec is CallSpec | AskSpec | ValueSpec {
  return spec.kind === 'call' || spec.kind === 'ask' || spec.kind === 'value';
}

/** Both templates' approvals hold, or using one in the other would be a way around either. */
function adoptCall(spec: CallSpec, { until }: CallSpec, { renaming, nested: { template, approvers } }: Host): void {
  spec.templates = [template.name, ...(spec.templates ?? [])];
  if (approvers) spec.outerApprovers = [approvers, ...(spec.outerApprovers ?? [])];
  if (!until || !spec.until) return;
  const values = new Map([...renaming.values].filter(([name]) => name !== 'output'));
  spec.until.condition = renamed(until.condition, { ...renaming, values });
}

/** The parts of a spec that are never evaluated, whatever they look like. */
function literalsOf(spec: StepSpec): object {
  if (spec.kind === 'value') return { schema: spec.schema, preset: spec.preset };
  return spec.kind === 'ask' ? { schema: spec.schema } : {};
}
