import satisfies from 'semver/functions/satisfies.js';
import type { Skill } from '../../../catalog/registry/registry.ts';
import { type Rollout, rolloutOf, stableOf } from '../../../catalog/registry/rollout.ts';
import { versionedId } from '../../../engine/rights/consent.ts';
import { SkillError, z } from '../../../skill-api/index.ts';
import type { Builtin, CallWith } from '../builtin.ts';
import { adminSkill, NO_DATA, skillNamed } from './admin-skill.ts';

async function changeRollout(
  { core, controls }: CallWith<'core' | 'controls'>,
  id: string,
  change: (rollout: Rollout) => Rollout,
): Promise<Rollout> {
  const { registry } = core.catalog();
  const changed = await controls.change(({ rollouts }) => ({
    rollouts: { ...rollouts, [id]: change(rolloutOf(rollouts, registry, id)) },
  }));
  return rolloutOf(changed.rollouts, registry, id);
}

/** The model and forms are shown the plain folder's parameters, so a version that takes its runs must accept them. */
async function requireFit({ context, core, health }: CallWith<'core' | 'health'>, skill: Skill): Promise<void> {
  const { id, version } = skill.manifest;
  const base = skillNamed(core, id).manifest.version;
  if (!satisfies(version, `${base.split('.')[0]}.x`, { includePrerelease: true })) {
    const fix = `Pin ${id}@^${version} in templates, or move it into the plain folder`;
    throw new SkillError(409, `${version} is another major version than ${base}, so its input may differ. ${fix}.`);
  }
  const { status, message } = await health.now(skill, context);
  if (status !== 'healthy') {
    throw new SkillError(424, `${versionedId(skill.manifest)} failed its health check, so nothing changed. ${message}`);
  }
}

const canary = adminSkill('canary', ['core', 'controls', 'health'], {
  description: 'Sends a share of runs to another installed version, which is rolled back if it does worse.',
  changes: true,
  input: z.object({
    skill: z.string().regex(/@/, 'must be id@version').describe('The version to try, as id@version'),
    share: z.number().min(1).max(99).default(10).describe('The percentage of runs that it takes'),
  }),
  output: NO_DATA,
  async run({ skill: spec, share }, call) {
    const { context, core } = call;
    const skill = skillNamed(core, spec);
    const { id, version } = skill.manifest;
    await requireFit(call, skill);
    const after = await changeRollout(call, id, (rollout) => {
      if (version === stableOf(rollout)) throw new SkillError(409, `${version} is already the stable version.`);
      // A change of share keeps the comparison so far.
      const isRunning = rollout.canary?.version === version && !rollout.canary.fault;
      const started =
        isRunning && rollout.canary ? rollout.canary : { version, run: context.run_id, by: context.user.id };
      return { ...rollout, canary: { ...started, share } };
    });
    return { message: `${id}@${version} takes ${share}% of new runs, beside ${stableOf(after)}.`, data: {} };
  },
});

const promote = adminSkill('promote', ['core', 'controls', 'health'], {
  description: 'Makes the canary, or the version that is named, the stable version of a skill.',
  changes: true,
  input: z.object({ skill: z.string().describe('A skill id, or id@version') }),
  output: NO_DATA,
  async run({ skill: spec }, call) {
    const { core, controls } = call;
    const { id } = skillNamed(core, spec).manifest;
    const { canary } = rolloutOf((await controls.read()).rollouts, core.catalog().registry, id);
    if (spec === id && (!canary || canary.fault)) {
      throw new SkillError(409, `${id} has no canary. Name the version to promote, as ${id}@VERSION.`);
    }
    const skill = skillNamed(core, spec === id ? `${id}@${canary?.version}` : spec);
    const { version } = skill.manifest;
    await requireFit(call, skill);
    await changeRollout(call, id, (rollout) =>
      version === stableOf(rollout) ? rollout : { base: rollout.base, stable: version, previous: stableOf(rollout) },
    );
    return { message: `${id}@${version} is the stable version.`, data: {} };
  },
});

const rollback = adminSkill('rollback', ['core', 'controls'], {
  description: "Ends a skill's canary or, if it has none, returns to the version before the last promotion.",
  changes: true,
  input: z.object({
    skill: z.string().describe('A skill id'),
    version: z.string().optional().describe('Do it only if this version is the canary'),
    reason: z.string().max(500).optional().describe('For the record'),
  }),
  output: NO_DATA,
  async run({ skill, version, reason }, call) {
    const { context, core } = call;
    const { id } = skillNamed(core, skill).manifest;
    const after = await changeRollout(call, id, (rollout) => {
      const { canary, previous, base } = rollout;
      // A step that is repeated after a crash must not go back a second time.
      if (rollout.withdrawn?.run === context.run_id) return rollout;
      const withdrawn = { version: canary?.version ?? stableOf(rollout), run: context.run_id, reason };
      if (canary && (version ?? canary.version) === canary.version) return { ...rollout, canary: undefined, withdrawn };
      if (previous && !version) return { base, stable: previous, withdrawn };
      const what = version ? `canary ${version}` : 'canary and no promotion';
      throw new SkillError(409, `${id} has no ${what} to roll back. It runs ${stableOf(rollout)}.`);
    });
    const why = reason ? `: ${reason}` : '';
    return {
      message: `Rolled back ${id}@${after.withdrawn?.version}${why}. New runs use ${stableOf(after)}.`,
      data: {},
    };
  },
});

export const ROLLOUT_BUILTINS: Builtin[] = [canary, promote, rollback];
