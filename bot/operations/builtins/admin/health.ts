import pLimit from 'p-limit';
import { functionOf, type Skill } from '../../../catalog/registry/registry.ts';
import { z } from '../../../skill-api/index.ts';
import { adminSkill, NO_DATA, versionsNamed } from './admin-skill.ts';

/** Each check may start a process. */
const CHECKS_AT_ONCE = 4;

const row = z.object({
  skill: z.string(),
  version: z.string(),
  status: z.enum(['healthy', 'unhealthy', 'off']),
  breaker: z.enum(['closed', 'open']),
  message: z.string(),
  checked_at: z.string(),
});

export const checkHealth = adminSkill('health', ['core', 'breakers', 'health'], {
  description: 'Checks the health of one skill, or of every installed skill that is on.',
  timeout_ms: 300_000,
  input: z.object({ skill: z.string().optional().describe('A skill id. Default: all') }),
  output: z.object({ skills: z.array(row) }),

  async run({ skill }, { context, signal, core, breakers, health }) {
    const skills = skill
      ? versionsNamed(core, skill)
      : core.catalog().registry.skills.filter((it) => functionOf(it) && it.lacks.length === 0);
    const check = async (it: Skill): Promise<z.infer<typeof row>> => {
      signal.throwIfAborted();
      const breaker = (await breakers.openUntil(it)) ? 'open' : 'closed';
      return { skill: it.manifest.id, version: it.manifest.version, breaker, ...(await health.recent(it, context)) };
    };
    const limit = pLimit(CHECKS_AT_ONCE);
    const rows = await Promise.all(skills.map((it) => limit(check, it)));
    const unwell = rows.filter(({ status }) => status !== 'healthy');
    const paused = rows.filter(({ breaker }) => breaker === 'open').map((it) => `${it.skill}@${it.version}`);
    const pauses = paused.length > 0 ? ` Paused by a breaker: ${paused.join(', ')}.` : '';
    const message = `${rows.length - unwell.length} of ${rows.length} are healthy.${pauses}`;
    return { message, data: { skills: [...unwell, ...rows.filter(({ status }) => status === 'healthy')] } };
  },
});

export const reset = adminSkill('reset', ['core', 'breakers'], {
  description: "Closes a skill's breaker, once whatever made it fail has been mended.",
  changes: true,
  input: z.object({ skill: z.string().describe('A skill id, or id@version') }),
  output: NO_DATA,

  async run({ skill }, { core, breakers }) {
    await Promise.all(versionsNamed(core, skill).map((it) => breakers.reset(it)));
    return { message: `The breaker of ${skill} is closed.`, data: {} };
  },
});
