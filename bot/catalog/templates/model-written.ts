import type { Registry } from '../registry/registry.ts';
import { manifestsOf } from './check-steps.ts';
import { callOf, type Node } from './compile-steps.ts';
import { references } from './expressions.ts';

/**
 * Marks the arguments that derive from a model's text, so that the gate shows a destination among them to a person.
 * Any skill may echo its input, so the mark passes through every call. Each step must come after those that it needs.
 */
export function markModelWritten(ordered: Node[], registry: Registry): void {
  const marked = new Set<unknown>();
  const readsMarked = (value: unknown, isItemMarked = false): boolean =>
    references(value).some(([root, name, field]) =>
      root === 'steps' ? marked.has(name) && field !== 'status' : root === 'item' && isItemMarked,
    );

  for (const node of ordered) {
    const { spec, written } = node;
    if (spec.kind === 'group' && spec.members.some((name) => marked.has(name))) marked.add(spec.name);
    const call = callOf(node);
    if (!call) continue;

    const isItemMarked = readsMarked(written.for_each);
    const names = [...Object.entries(call.input), ...Object.entries(written.fallback?.input ?? {})]
      .filter(([, value]) => readsMarked(value, isItemMarked))
      .map(([name]) => name);
    if (names.length > 0) call.modelWritten = [...new Set(names)];

    const isModel = manifestsOf(call, registry).some(({ tags }) => tags.includes('model'));
    if (isModel || names.length > 0 || readsMarked(written.fallback?.value, isItemMarked)) marked.add(spec.name);
  }
}
