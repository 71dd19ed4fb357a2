import type { Registry } from '../registry/registry.ts';
import { callIn } from './catalog.ts';
import { manifestsOf } from './check-steps.ts';
import { references } from './expressions.ts';
import type { CallSpec, StepSpec } from './step-spec.ts';

/**
 * Marks the arguments that derive from a model's text, so that the gate shows a destination among them to a person.
 * Any skill may echo its input, so the mark passes through every call. Each step must come after those that it needs.
 */
export function markModelWritten(ordered: StepSpec[], registry: Registry): void {
  const marked = new Set<unknown>();
  const readsMarked = (value: unknown, isItemMarked = false): boolean =>
    references(value).some(([root, name, field]) =>
      root === 'steps' ? marked.has(name) && field !== 'status' : root === 'item' && isItemMarked,
    );

  /** Says whether the call's own result must count as a model's. */
  function markCall(call: CallSpec, isItemMarked: boolean): boolean {
    const { fallback = { value: null } } = call;
    const names = [...Object.entries(call.input), ...Object.entries(('skill' in fallback && fallback.input) || {})]
      .filter(([, value]) => readsMarked(value, isItemMarked))
      .map(([name]) => name);
    if (names.length > 0) call.modelWritten = [...new Set(names)];
    const isModel = manifestsOf(call, registry).some(({ tags }) => tags.includes('model'));
    return isModel || names.length > 0 || readsMarked(fallback, isItemMarked);
  }

  function passesOn(spec: StepSpec): boolean {
    if (spec.kind === 'group') return spec.members.some((name) => marked.has(name));
    if (spec.kind === 'value') return readsMarked([spec.value, spec.reply]);
    return spec.kind === 'ask' && readsMarked(spec.fallback);
  }

  for (const spec of ordered) {
    if (spec.kind === 'ask' && readsMarked(spec.to)) spec.isModelsChoice = true;
    const call = callIn(spec);
    if (call ? markCall(call, spec.kind === 'each' && readsMarked(spec.items)) : passesOn(spec)) marked.add(spec.name);
  }
}
