import pLimit from 'p-limit';
import { DORMANT_DAYS } from '../../../engine/governance/usage/dormancy.ts';
import { MAX_RUNS, recentResults, type Stats, statsOf } from '../../../engine/governance/usage/stats.ts';
import { permissionOf } from '../../../engine/rights/rights.ts';
import { z } from '../../../skill-api/index.ts';
import { adminSkill, skillNamed } from './admin-skill.ts';

const DAY_MS = 86_400_000;
const CHECKS_AT_ONCE = 16;

const ms = z.number().nullable();
const row = z.object({
  skill: z.string(),
  calls: z.int(),
  success_pct: z.number(),
  bad_input: z.int(),
  faults: z.int(),
  p50_ms: ms,
  p95_ms: ms,
  p99_ms: ms,
  timeout_ms: ms,
  suggested_timeout_ms: ms,
}) satisfies z.ZodType<Stats>;

export const stats = adminSkill('stats', ['core', 'dormancy'], {
  description: "Shows each skill version's use, success rate and speed, and suggests a timeout.",
  timeout_ms: 120_000,
  input: z.object({
    skill: z.string().optional().describe('A skill id. Default: all'),
    days: z.int().min(1).max(3_650).default(30).describe('How far back to look'),
  }),
  output: z.object({ skills: z.array(row), unused: z.array(z.string()) }),

  async run({ skill, days }, { core, dormancy }) {
    const { registry } = core.catalog();
    const id = skill && skillNamed(core, skill).manifest.id;
    const since = new Date(core.now() - days * DAY_MS).toISOString();
    const { results, isCut } = await recentResults(core, { skill: id, since });
    const rows = [...results]
      .filter(([spec]) => (id ? spec.startsWith(`${id}@`) : !spec.startsWith('admin.')))
      .map(([spec, own]) => {
        const timeoutMs = registry.resolve(spec)?.manifest.timeout_ms;
        return { skill: spec, ...statsOf(own, timeoutMs), timeout_ms: timeoutMs ?? null };
      })
      .sort((a, b) => b.calls - a.calls);

    const offered = registry
      .defaults()
      .filter(
        ({ manifest, lacks }) =>
          lacks.length === 0 && permissionOf(manifest) !== 'admin' && (!id || id === manifest.id),
      )
      .map(({ manifest }) => manifest.id);
    const areDormant = await pLimit(CHECKS_AT_ONCE).map(offered, (it) => dormancy.isDormant(it));
    const unused = offered.filter((_, at) => areDormant[at]);
    const calls = rows.reduce((sum, it) => sum + it.calls, 0);
    const span = isCut ? `the latest ${MAX_RUNS.toLocaleString('en')} runs` : `the last ${days} days`;
    const notice =
      unused.length > 0 ? ` Off the shortlist, after ${DORMANT_DAYS} days unused: ${unused.join(', ')}.` : '';
    return { message: `Calls in ${span}: ${calls}.${notice}`, data: { skills: rows, unused } };
  },
});
