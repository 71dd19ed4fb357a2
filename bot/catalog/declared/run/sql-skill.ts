import { z } from 'zod';
import type { SkillDefinition } from '../../../skill-api/define-skill.ts';
import { rowsSchema } from '../../../skill-api/rows.ts';
import { counted } from '../../../skill-api/wording.ts';
import { withDefaults } from '../../registry/json-schema.ts';
import type { Inferred } from '../declaration.ts';
import type { SqlFields } from '../fields.ts';
import { PLACEHOLDER, referencesIn } from '../placeholders.ts';
import { definitionOf } from './definition.ts';
import { scopeOf } from './scope.ts';

const output = z.object({
  rows: rowsSchema,
  truncated: z.boolean().describe('Whether the row limit left out further rows.'),
});

/** Loaded on first use, so that the skill lists without pg. */
const load = (): Promise<typeof import('../../../skill-api/sql/read-rows.ts')> =>
  import('../../../skill-api/sql/read-rows.ts');

export function sqlSkill({ fields, sql: declared }: { fields: Inferred; sql: SqlFields }): SkillDefinition {
  const { query, secret, max_rows: limit } = declared;
  const references = [...new Set(referencesIn(query))];
  const sql = query.replace(PLACEHOLDER, (_match, reference: string) => `$${references.indexOf(reference) + 1}`);
  return {
    ...definitionOf(fields),
    output,
    async run(input, call) {
      const scope = scopeOf(withDefaults(fields.input, input), call);
      const params = references.map((reference) => scope(reference) ?? null);
      const data = await (await load()).readRows(secret, { sql, params, limit }, call);
      const rest = data.truncated ? ' There are more, past the limit of this skill.' : '';
      return { message: `Found ${counted(data.rows.length, 'row')}.${rest}`, data };
    },
    async health(call) {
      await (await load()).readRows(secret, { sql: 'SELECT 1', limit: 1 }, call);
    },
  };
}
