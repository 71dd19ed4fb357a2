import type { Registry } from '../../catalog/registry/registry.ts';
import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import type { Run } from '../record/run.ts';

/**
 * The parameters of a planned call that are wholly a place which another step makes, with that step. No outside text
 * can choose such a place, and the approval shows who will be in it. Only a built-in is believed to make one.
 */
export function madePlaces(registry: Registry, run: Run, { blanks = [] }: CallSpec): Record<string, string> {
  const made = blanks.flatMap(({ at: [name, deeper], parts: [part, more] }) => {
    if (deeper !== undefined || more !== undefined || typeof part !== 'object') return [];
    const spec = run.steps.get(part.step)?.spec;
    const maker = spec?.kind === 'call' ? registry.resolve(spec.skill) : undefined;
    const isMade =
      maker?.source.kind === 'builtin' && maker.manifest.output.properties?.[part.path.slice(1)]?.['x-made'];
    return isMade ? [[name, part.step]] : [];
  });
  return Object.fromEntries(made);
}
