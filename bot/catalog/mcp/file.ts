/** `mcp.yaml`: a server, and the definitions of its tools as they were imported. */

import { z } from 'zod';
import { declarationSchema } from '../../skill-api/declaration.ts';
import type { ToolDefinition } from '../registry/source.ts';

const shared = declarationSchema.shape;
const secret = z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a secret, such as TRACKER_TOKEN');
const fields = z.record(z.string(), z.unknown());

export const definitionSchema = z.object({
  name: z.string().min(1),
  title: z.string().optional(),
  description: z.string().optional(),
  inputSchema: fields,
  outputSchema: fields.optional(),
  annotations: fields.optional(),
}) satisfies z.ZodType<ToolDefinition>;

const undoSchema = z.strictObject({
  tool: z.string().describe('Another tool of this file.'),
  input: fields
    .optional()
    .describe('Its arguments. They may read {{ NAME }} and {{ output.result.NAME }}. Default: the same.'),
});

export const toolSchema = declarationSchema
  .omit({ input: true, output: true, uses: true, requires: true, packages: true, memory_mb: true })
  .partial({ description: true, effect: true })
  .extend({
    idempotent: shared.idempotent.unwrap().optional().describe('Whether a call may be repeated.'),
    max_retries: shared.max_retries.unwrap().optional().describe('Default: 1 if a call is safe to repeat.'),
    timeout_ms: shared.timeout_ms.unwrap().default(60_000).describe('How long the server may be silent in a call.'),
    destinations: shared.destinations
      .unwrap()
      .optional()
      .describe('Default: the parameters that take a URL or an email address.'),
    undo: undoSchema.optional().describe('The call that takes the effect back.'),
    model_written_examples: shared.examples.describe('Requests that a model wrote from the description.'),
    pinned: definitionSchema.describe('The definition, as the server gave it. Only an import should change it.'),
  });

export const serverSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('The address of a remote server.'),
  command: z.array(z.string().min(1)).min(1).optional().describe("A local program, run from the bot's folder."),
  protocol: z.enum(['handshake', 'auto']).default('auto').describe('With auto, the stateless revision is tried first.'),
  auth: z
    .strictObject({
      secret,
      header: z.string().min(1).optional().describe('Default: Authorization, as a bearer token.'),
    })
    .optional()
    .describe('The secret that a remote server is sent.'),
  trust_hints: z.boolean().default(false).describe("Believes the server's readOnlyHint and idempotentHint."),
  uses: shared.uses,
  requires: shared.requires.describe('Settings without which it is off. Default: its secrets and its uses.env.'),
  packages: shared.packages,
  memory_mb: shared.memory_mb,
  permission: shared.permission,
  offered: z.array(z.string()).optional().describe('The tools that the server had at the last import, taken or not.'),
  processes: z.int().positive().optional().describe('How many copies one machine may run at once. Default: 20.'),
});

export type ToolFields = z.output<typeof toolSchema>;
export type Server = z.output<typeof serverSchema> & { domain: string };

/** The npm package that `npx [-y] PACKAGE ...` runs, and the arguments that it is given. */
export function npxPackage([program, ...words]: string[]): { name: string; spec: string; args: string[] } | undefined {
  const [spec = '', ...args] = words.slice(/^(-y|--yes)$/.test(words[0] ?? '') ? 1 : 0);
  const name = /^((?:@[\w.-]+\/)?\w[\w.-]*)(@[^/]+)?$/.exec(spec)?.[1];
  return program === 'npx' && name ? { name, spec, args } : undefined;
}
