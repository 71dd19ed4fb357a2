import { z } from 'zod';
import { UsageError } from '../../errors.ts';
import type { Operation } from './document.ts';

const local = {
  $ref: z.undefined('is a $ref to another file, which is never fetched. Bundle the file first').optional(),
};

const parameterSchema = z.object({
  ...local,
  name: z.string(),
  in: z.enum(['path', 'query', 'header', 'cookie']),
  required: z.boolean().default(false),
  description: z.string().optional(),
  schema: z.unknown().optional(),
  style: z.string().optional(),
  explode: z.boolean().optional(),
});

const operationSchema = z.object({
  description: z.string().optional(),
  parameters: z.array(parameterSchema),
  requestBody: z
    .object({
      ...local,
      required: z.boolean().default(false),
      content: z.record(z.string(), z.object({ schema: z.unknown().optional() })),
    })
    .optional(),
  servers: z
    .array(
      z.object({
        url: z.string(),
        variables: z.record(z.string(), z.object({ default: z.coerce.string() })).default({}),
      }),
    )
    .default([]),
  security: z.array(z.record(z.string(), z.unknown())).default([]),
});

export type Parameter = z.output<typeof parameterSchema>;
export type OperationFields = z.output<typeof operationSchema>;

export function fieldsOf({ fields }: Operation): OperationFields {
  const parsed = operationSchema.safeParse(fields);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new UsageError(`${issue?.path.join('.')}: ${issue?.message}.`);
}
