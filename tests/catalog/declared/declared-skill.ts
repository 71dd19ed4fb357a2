import { type RunSkillOptions, runSkill } from 'skillhand/testing';
import { toDeclared } from '../../../bot/catalog/declared/declaration.ts';
import { httpSkill } from '../../../bot/catalog/declared/run/http-skill.ts';
import { sqlSkill } from '../../../bot/catalog/declared/run/sql-skill.ts';

export const TOKEN = 's3cret/t0ken+value';

/** Runs the fields of a skill.yaml in this process. Each input is a required parameter, unless the fields say more. */
export function runDeclared(fields: object, input: Record<string, unknown> = {}, options: RunSkillOptions = {}) {
  const names = Object.keys(input);
  const schema = { properties: Object.fromEntries(names.map((name) => [name, {}])), required: names };
  const declared = toDeclared({ version: '1.0.0', description: 'Calls.', input: schema, ...fields });
  const skill = 'http' in declared ? httpSkill(declared) : sqlSkill(declared);
  return runSkill(skill, input, { ...options, env: { TOKEN, ...options.env } });
}
