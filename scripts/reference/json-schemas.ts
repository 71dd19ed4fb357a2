import { z } from 'zod';
import { configSchema } from '../../bot/catalog/config/config.ts';
import { httpSchema, sqlSchema } from '../../bot/catalog/declared/fields.ts';
import { serverSchema, toolSchema } from '../../bot/catalog/mcp/file.ts';
import { templateFileSchema } from '../../bot/catalog/templates/file-schema.ts';
import { declarationSchema } from '../../bot/skill-api/declaration.ts';

export type Schema = z.core.JSONSchema.JSONSchema;

const { input, output } = declarationSchema.shape;
const anySchema = z.record(z.string(), z.unknown());

export const skillFileSchema = declarationSchema
  .extend({
    input: anySchema.describe(`${input.description} { type: file } stands for a file.`),
    output: anySchema.describe(`${output.description}`),
    command: z.array(z.string().min(1)).min(1).describe("How one machine starts the program, from the skill's folder."),
    http: httpSchema.optional().describe('The HTTP call that a skill without code makes.'),
    sql: sqlSchema.optional().describe('The read-only query that a skill without code runs.'),
  })
  .partial({ input: true, output: true, effect: true, command: true });

export const mcpFileSchema = serverSchema.extend({ tools: z.record(z.string(), toolSchema) });

export function jsonSchemas(): Record<'skill' | 'mcp' | 'template' | 'config', Schema> {
  return {
    skill: forEditors('A Skillhand skill.yaml', skillFileSchema),
    mcp: forEditors('A Skillhand mcp.yaml', mcpFileSchema),
    template: forEditors('A Skillhand template', templateFileSchema),
    config: forEditors('skillhand.yaml', configSchema),
  };
}

/** Draft 7 is the latest that every YAML editor reads. */
function forEditors(title: string, schema: z.ZodType): Schema {
  const converted = z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { title, ...converted };
}
