import { z } from 'zod';
import type { RunView } from '../../engine/report/view.ts';
import { type CheckResult, failed, note, ok } from './examination.ts';

export const HEALTH_SKILL = 'admin.health';

const outputSchema = z.object({
  skills: z.array(z.object({ skill: z.string(), version: z.string(), status: z.string(), message: z.string() })),
});

/** Reads an ended run of the health skill. */
export function checkHealth({ id, steps, reply }: RunView): CheckResult[] {
  const { data } = outputSchema.safeParse(Object.values(steps)[0]?.output);
  if (!data) return [failed(`${HEALTH_SKILL} did not finish: ${reply} See \`skillhand project status ${id}\`.`)];
  const others = data.skills.filter(({ status }) => status !== 'healthy');
  const healthy = data.skills.length - others.length;
  return [
    ...(healthy > 0 || others.length === 0 ? [ok(`Skills that answered as healthy: ${healthy}.`)] : []),
    ...others.map(({ skill, version, status, message }) =>
      (status === 'off' ? note : failed)(`${skill}@${version} is ${status}: ${message}`),
    ),
  ];
}
