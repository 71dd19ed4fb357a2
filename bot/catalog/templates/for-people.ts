import type { Registry } from '../registry/registry.ts';
import { mentionsIn, type Scope } from './check-references.ts';
import { manifestsOf } from './check-steps.ts';
import { callOf, type Node } from './compile-steps.ts';

/** Notes which of a step's texts people will read in Slack, and which values in them are users or channels. */
export function markTextForPeople(node: Node, scope: Scope, registry: Registry): void {
  const { spec } = node;
  if (spec.kind === 'ask') spec.mentions = mentionsIn([spec.question], scope);
  const call = callOf(node);
  if (!call) return;

  const names = manifestsOf(call, registry)
    .flatMap(({ input }) => Object.entries(input.properties ?? {}))
    .flatMap(([name, schema]) => (schema['x-slack'] === 'text' ? [name] : []));
  if (names.length === 0) return;
  const inputs = [call.input, node.written.fallback?.input];
  call.forPeople = [...new Set(names)];
  call.mentions = mentionsIn(
    inputs.flatMap((input) => names.map((name) => input?.[name])),
    scope,
  );
}
