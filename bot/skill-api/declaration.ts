import { z } from 'zod';
import { isRecord } from '../is-record.ts';

/** A worker lives 900 s and needs time to record the result. Longer work answers 202 and is polled. */
export const MAX_TIMEOUT_MS = 840_000;

const texts = z.array(z.string().min(1)).default([]);
const variableNames = z.array(z.string().regex(/^[A-Za-z_]\w*$/, 'must be a variable name, such as PAGER_URL'));
const jsonSchema = z.custom<Record<string, unknown>>(isRecord, 'must be a JSON Schema, such as { type: object }');

const uses = z.strictObject({
  secrets: variableNames.default([]),
  env: variableNames.default([]),
  network: z.enum(['none', 'internet', 'vpc']).default('none'),
  iam: z
    .array(z.strictObject({ actions: z.array(z.string()).min(1), resources: z.array(z.string()).min(1) }))
    .default([]),
  storage: z.enum(['read', 'write']).optional(),
  shared_knowledge: z.boolean().optional(),
  embeddings: z.boolean().optional(),
  connection: z.string().min(1).optional(),
  instead_of: z.string().optional(),
});

/** What an author declares, under the same names in `defineSkill` and in `skill.yaml`. */
export const declarationSchema = z.strictObject({
  version: z.string().describe('A semantic version, such as 1.0.0.'),
  display_name: z.string().min(1).optional().describe('The name that people see. Default: from the folder.'),
  description: z.string().min(1).describe('What the skill does and when to use it.'),
  not_for: z.string().optional().describe('When not to use it.'),
  keywords: texts.describe('Words and phrases that suggest this skill.'),
  patterns: texts.describe('Regular expressions that select it without a model. Named groups fill parameters.'),
  examples: texts.describe('Requests as people would type them.'),
  tags: texts.describe('Further topics, beside the domain.'),
  runbook: z.string().optional().describe('Advice for the planner on how to call it.'),
  limits: z.string().optional().describe('The sizes past which it refuses, in words.'),

  input: jsonSchema.describe('The schema of its arguments.'),
  output: jsonSchema.describe("The schema of the reply's data."),
  aliases: z.record(z.string(), z.array(z.string())).default({}).describe('Other names for each parameter.'),
  destinations: texts.describe('Parameters that say where data goes, such as a URL or a channel.'),
  sensitive: texts.describe('Parameters that are entered in a form and never shown.'),
  private_output: z.boolean().default(false).describe("Keeps the reply's message and data from the model."),

  effect: z.enum(['none', 'reversible', 'irreversible']).describe('Whether it changes anything, and can undo that.'),
  no_effect_when: z
    .record(z.string(), z.array(z.union([z.string(), z.number(), z.boolean()])))
    .optional()
    .describe('Argument values under which a call has no effect, such as { method: [GET] }.'),
  idempotent: z.boolean().default(false).describe('Whether a call may be repeated under the same idempotency key.'),
  timeout_ms: z.int().positive().max(MAX_TIMEOUT_MS).default(30_000).describe('The time limit of one call.'),
  memory_mb: z.int().min(128).max(10_240).default(512).describe('The memory of its function.'),
  max_files: z.int().min(0).max(100).default(10).describe('How many files one call may return.'),
  max_retries: z.int().min(0).max(10).default(0).describe('Further attempts after a failure that is safe to repeat.'),
  fallback: z.string().optional().describe('A skill that takes the same input when this one fails.'),
  concurrency: z.int().positive().optional().describe('How many calls may run at once. Default: no limit.'),
  resource: z.string().optional().describe('A named resource whose concurrency limit it shares with other skills.'),

  permission: z
    .enum(['member', 'granted', 'admin'])
    .optional()
    .describe('Who may use it. Default: granted if it uses secrets, IAM or a VPC, otherwise member.'),
  deprecated: z.string().optional().describe('Why this version should no longer be used, and what replaces it.'),
  uses: uses.prefault({}).describe('All that it may reach. Nothing is granted by default.'),
  requires: variableNames.optional().describe('Settings without which it is off. Default: its secrets.'),
  packages: texts.describe('The npm packages that a TypeScript skill loads when it runs.'),
});

export type Declaration = z.input<typeof declarationSchema>;
