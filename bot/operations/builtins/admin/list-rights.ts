import type { Rule } from '../../../catalog/config/config.ts';
import { ruleOf } from '../../../engine/governance/controls.ts';
import { z } from '../../../skill-api/index.ts';
import { adminSkill } from './admin-skill.ts';

const row = z.object({ right: z.string(), who: z.string(), skills: z.string(), where: z.string(), from: z.string() });
type Row = z.infer<typeof row>;

export const listRights = adminSkill('rights', ['core', 'controls'], {
  description: 'Lists the admins, grants, refusals and approvers, and the skills that are turned off.',
  input: z.object({}),
  output: z.object({ rights: z.array(row) }),

  async run(_, { core, controls }) {
    const config = core.config();
    const { admins, rights, off } = await controls.read();
    const listed = (right: string, who: string, skills: string, from: string): Row => ({
      right,
      who,
      skills,
      where: '',
      from,
    });
    const rows = [
      ...config.admins.map((who) => listed('admin', who, '*', 'skillhand.yaml')),
      ...admins.map((who) => listed('admin', who, '*', 'command')),
      ...config.outsiders.map((who) => listed('let in', who, '', 'skillhand.yaml')),
      ...config.rules.flatMap((rule) => rowsOf(rule, 'skillhand.yaml')),
      ...rights.flatMap((right) => rowsOf(ruleOf(right), 'command')),
      ...off.map((skills) => listed('off', 'everyone', skills, 'command')),
    ];
    const only = config.allowed_skills ? ` Only these skills are allowed: ${config.allowed_skills.join(', ')}.` : '';
    return {
      message: `Members may use any skill that needs no grant, unless refused here.${only}`,
      data: { rights: rows },
    };
  },
});

function rowsOf(rule: Rule, from: string): Row[] {
  const values = Object.entries(rule.args ?? {}).map(([name, given]) => `${name}=${given.join('|')}`);
  const subjects = rule.templates?.map((name) => `template:${name}`) ?? rule.skills ?? ['*'];
  const scope = { skills: subjects.join(', '), where: [...(rule.channels ?? []), ...values].join(', ') };
  return (['allow', 'deny', 'approvers'] as const).flatMap((right) =>
    rule[right] ? [{ right, who: rule[right].join(', '), ...scope, from }] : [],
  );
}
