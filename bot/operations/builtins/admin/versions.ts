import type { Skill } from '../../../catalog/registry/registry.ts';
import { type Rollout, rolloutOf, stableOf } from '../../../catalog/registry/rollout.ts';
import { failuresIn, type Samples, timesIn } from '../../../engine/gate/guards/rollouts/judge-canary.ts';
import { trialOf } from '../../../engine/gate/guards/rollouts/watch-canary.ts';
import { percentile } from '../../../engine/governance/usage/percentile.ts';
import { z } from '../../../skill-api/index.ts';
import { adminSkill, skillNamed } from './admin-skill.ts';

const row = z.object({ version: z.string(), role: z.string(), trial: z.string(), deprecated: z.string() });

export const versions = adminSkill('versions', ['core', 'controls'], {
  description: "Lists a skill's installed versions, which of them take its runs, and how a canary is doing.",
  input: z.object({ skill: z.string().describe('A skill id') }),
  output: z.object({ versions: z.array(row) }),

  async run({ skill }, { core, controls }) {
    const { registry } = core.catalog();
    const { id } = skillNamed(core, skill).manifest;
    const rollout = rolloutOf((await controls.read()).rollouts, registry, id);
    const trial = rollout.canary && (await trialOf(core.state, rollout.canary));
    const samples = { [stableOf(rollout)]: trial?.stable, [rollout.canary?.version ?? '']: trial?.canary };
    const rowOf = ({ manifest: { version, deprecated = '' } }: Skill): z.infer<typeof row> => ({
      version,
      role: roleOf(rollout, version),
      trial: describeSamples(samples[version]),
      deprecated,
    });
    return { message: `${id} runs ${stableOf(rollout)}.`, data: { versions: registry.versions(id).map(rowOf) } };
  },
});

function roleOf(rollout: Rollout, version: string): string {
  const { canary, withdrawn } = rollout;
  if (version === stableOf(rollout)) return 'stable';
  if (version === canary?.version) return canary.fault ? `failed: ${canary.fault}` : `canary, ${canary.share}%`;
  if (version === withdrawn?.version) return ['rolled back', withdrawn.reason].filter(Boolean).join(': ');
  return 'only when pinned';
}

function describeSamples(samples: Samples | undefined): string {
  if (!samples) return '';
  const median = percentile(timesIn(samples), 50);
  return `${failuresIn(samples)} of ${samples.length} failed${median === undefined ? '' : `, median ${median} ms`}`;
}
