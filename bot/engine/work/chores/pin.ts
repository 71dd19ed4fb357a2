import type { Skill } from '../../../catalog/registry/registry.ts';
import { fits } from '../../../catalog/registry/rollout.ts';
import type { CallSpec } from '../../../catalog/templates/step-spec.ts';
import type { Engine } from '../../engine.ts';
import type { Run } from '../../record/run.ts';
import { versionedId } from '../../rights/consent.ts';

/**
 * Fixes a call's skill version for the rest of its run. A step that says nothing about failing gets the skill's own
 * retries and fallback. A skill that is not there keeps its name, and the gate will say so.
 */
export async function pin(engine: Engine, run: Run, call: CallSpec): Promise<CallSpec> {
  const { manifest } = (await versionFor(engine, run, call.skill)) ?? {};
  if (!manifest) return { ...call };

  const inherits = (call.onError === undefined || call.onError === 'report') && call.fallback === undefined;
  const fallback = inherits && manifest.fallback ? { skill: manifest.fallback } : call.fallback;
  const fallbackSkill = fallback && 'skill' in fallback && (await versionFor(engine, run, fallback.skill));
  return {
    ...call,
    skill: versionedId(manifest),
    maxRetries: call.maxRetries ?? (inherits ? manifest.max_retries : 0),
    fallback: fallbackSkill ? { ...fallback, skill: versionedId(fallbackSkill.manifest) } : fallback,
  };
}

/** A run keeps a version that it already has, even if the rollout has changed since. */
async function versionFor(engine: Engine, run: Run, wanted: string): Promise<Skill | undefined> {
  const { registry } = engine.catalog();
  const pinned = [...run.steps.values()].flatMap(({ spec }) =>
    spec.kind === 'call' ? (registry.resolve(spec.skill) ?? []) : [],
  );
  return pinned.find((skill) => fits(skill, wanted)) ?? engine.gate.chooseVersion(wanted, run.id);
}
