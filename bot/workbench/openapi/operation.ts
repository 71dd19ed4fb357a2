import { z } from 'zod';
import { UsageError } from '../../errors.ts';
import type { Operation } from './document.ts';

const local = {
  $ref: z.undefined('is a $ref to another file, which is never fetched. Bundle the file first').optional(),
};

const serialisation = { style: z.string().optional(), explode: z.boolean().optional() };

const content = z.record(
  z.string(),
  z.object({ schema: z.unknown().optional(), encoding: z.record(z.string(), z.object(serialisation)).optional() }),
);

const parameterSchema = z.object({
  ...local,
  name: z.string(),
  in: z.enum(['path', 'query', 'header', 'cookie']),
  required: z.boolean().default(false),
  description: z.string().nullish(),
  schema: z.unknown().optional(),
  content: content.optional(),
  example: z.unknown().optional(),
  ...serialisation,
});

const operationSchema = z.object({
  description: z.string().nullish(),
  responses: z.unknown().optional(),
  parameters: z.array(parameterSchema),
  requestBody: z
    .object({
      ...local,
      required: z.boolean().default(false),
      content,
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

/** Hears of what the import leaves out, or what the team must know. */
export type Note = (text: string) => void;
export type Parameter = z.output<typeof parameterSchema>;
export type OperationFields = z.output<typeof operationSchema>;

export function fieldsOf({ fields }: Operation): OperationFields {
  const parsed = operationSchema.safeParse(fields);
  if (parsed.success) {
    // An operation's own parameter comes later, and so replaces its path's.
    const named = parsed.data.parameters.filter(({ name }) => name !== '');
    return {
      ...parsed.data,
      parameters: [...new Map(named.map((each) => [`${each.in} ${each.name}`, each])).values()],
    };
  }
  const [issue] = parsed.error.issues;
  throw new UsageError(`${issue?.path.join('.')}: ${issue?.message}.`);
}
