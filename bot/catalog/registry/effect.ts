import type { Input } from './json-schema.ts';
import type { Effect, Manifest } from './manifest.ts';

/** The effect of this call, which may be less than the skill's worst. */
export function effectOf(manifest: Manifest, input: Input): Effect {
  const conditions = Object.entries(manifest.no_effect_when ?? {});
  const holds = ([name, values]: [string, unknown[]]): boolean =>
    values.includes(name in input ? input[name] : manifest.input.properties?.[name]?.default);
  return conditions.length > 0 && conditions.every(holds) ? 'none' : manifest.effect;
}
