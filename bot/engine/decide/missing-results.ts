import type { Input } from '../../catalog/registry/json-schema.ts';
import { references, referencesWithoutDefault } from '../../catalog/templates/expressions.ts';
import type { CallSpec, EachSpec, StepSpec } from '../../catalog/templates/step-spec.ts';
import { type Run, type Step, stepNamed } from '../record/run.ts';

/**
 * The steps whose results a step's arguments, list or condition read with no default, though they have none: they failed and were skipped, or were
 * settled by hand. Whoever approved the call in advance expected a value there, and not a blank.
 */
export function missingResults(run: Run, spec: CallSpec | EachSpec): string[] {
  if (expressionsOf(spec) === undefined || ![...run.steps.values()].some(({ bypass }) => bypass)) return [];
  const known = new Map<string, string[]>();

  function behindPath([, name, , key]: unknown[]): string[] {
    const step = stepNamed(run, String(name));
    if (step.spec.kind === 'value' && step.phase === 'completed') {
      const { value, template } = step.spec;
      const part = template && typeof key === 'string' ? (value as Input)[key] : value;
      return referencesWithoutDefault(part).filter(isResult).flatMap(behindPath);
    }
    const member = step.members?.find((it) => it === key || it === `${name}[${key}]`);
    return behind(member ?? step.spec.name);
  }

  function behind(name: string): string[] {
    const found = known.get(name) ?? trace(stepNamed(run, name));
    known.set(name, found);
    return found;
  }

  /** A blank passes through a step that had nothing else to work on. */
  function trace({ spec, bypass, phase, members = [] }: Step): string[] {
    if (bypass) return lacksResult(bypass) ? [spec.name] : [];
    if (phase !== 'completed') return [];
    const sources = members.filter((name) => stepNamed(run, name).phase === 'completed' || stepNamed(run, name).bypass);
    if (members.length > 0) return ifAll(sources.map(behind));
    const read = expressionsOf(spec);
    const paths = referencesWithoutDefault(read).filter(isResult);
    return paths.length === references(read).filter(isResult).length ? ifAll(paths.map(behindPath)) : [];
  }

  const each = spec.kind === 'call' ? spec.each : undefined;
  const parent = each && stepNamed(run, each.parent).spec;
  const paths = referencesWithoutDefault([expressionsOf(spec), spec.if, parent?.if]);
  const missing = paths.filter(isResult).flatMap(behindPath);
  // A skipped call of one `for_each` leaves a null in the list that the next goes through.
  if (parent && each.item === null && paths.some(([root]) => root === 'item')) {
    const lists = references(expressionsOf(parent)).filter(isResult);
    missing.push(...lists.flatMap(([, name]) => stepNamed(run, String(name)).members?.flatMap(behind) ?? []));
  }
  return [...new Set(missing)];
}

function lacksResult(bypass: NonNullable<Step['bypass']>): boolean {
  return bypass.kind === 'settled' ? !bypass.hasOutput : bypass.kind !== 'fallback_value';
}

function ifAll(missing: string[][]): string[] {
  return missing.every((names) => names.length > 0) ? [...new Set(missing.flat())] : [];
}

function expressionsOf(spec: StepSpec): unknown {
  if (spec.kind === 'each') return spec.items;
  return spec.kind === 'call' && spec.author === 'template' ? spec.input : undefined;
}

function isResult([root, , field = 'output']: unknown[]): boolean {
  return root === 'steps' && field === 'output';
}
