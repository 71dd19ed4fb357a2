import { createHash } from 'node:crypto';
import type { ElicitResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { Answer, Question } from '../../../skill-api/protocol.ts';
import type { JsonSchema } from '../../registry/json-schema.ts';

const MAX_TEXT_LENGTH = 2_000;
const MAX_FIELDS = 50;
const KEPT = /^(type|title|description|default|enum|(min|max)(imum|Length|Items))$/;

const formSchema = z.object({
  message: z.string(),
  requestedSchema: z.object({
    properties: z
      .record(z.string().regex(/^.{1,200}$/), z.looseObject({}))
      .refine((it) => Object.keys(it).length <= MAX_FIELDS),
    required: z.array(z.string()).default([]),
  }),
});

/** What stands in for the fields of a question that has none. */
const CONSENT = 'go_ahead';

/** A server's form as a question of ours, which says who is asking. Undefined for any other kind of request. */
export function questionOf(domain: string, params: unknown): Question | undefined {
  const form = formSchema.safeParse(params).data;
  if (!form) return undefined;
  const { properties, required } = form.requestedSchema;
  const asked = Object.entries(properties).map(([name, field]) => [name, fieldOf(field)]);
  return {
    id: createHash('sha256').update(JSON.stringify(form)).digest('hex').slice(0, 16),
    text: `The MCP server ${domain} asks: ${form.message.slice(0, MAX_TEXT_LENGTH)}`,
    fields:
      asked.length > 0
        ? { type: 'object', properties: Object.fromEntries(asked), required }
        : { type: 'object', properties: { [CONSENT]: { type: 'boolean', title: 'Go ahead?' } }, required: [CONSENT] },
  };
}

/** The first answer to this question that has not been spent, which it then is. */
export function spend(question: Question, answers: Answer[], spent: number[]): ElicitResult | undefined {
  const index = answers.findIndex(({ id }, at) => id === question.id && !spent.includes(at));
  if (index < 0) return undefined;
  spent.push(index);
  const { [CONSENT]: goesAhead, ...content } = answers[index]?.values ?? {};
  return goesAhead === false ? { action: 'decline' } : ({ action: 'accept', content } as ElicitResult);
}

/** Choices that have titles become a plain list, with the titles in the hint. */
function fieldOf(field: JsonSchema): JsonSchema {
  const kept: JsonSchema = Object.fromEntries(Object.entries(field).filter(([keyword]) => KEPT.test(keyword)));
  const titled = field.oneOf ?? field.items?.anyOf;
  const choices: JsonSchema[] = Array.isArray(titled) ? titled : [];
  const options = choices.length > 0 ? choices.map((it) => it.const) : (field.items?.enum ?? field.enum);
  const titles = choices.map((it) => `${it.const}: ${it.title}`).join(', ');
  return {
    ...kept,
    ...(/^(email|uri|date|date-time)$/.test(field.format ?? '') && { format: field.format }),
    ...(field.type === 'array' ? { items: { type: 'string', enum: options } } : { enum: options }),
    ...(titles && { description: `${field.description ?? ''} (${titles})`.trim() }),
  };
}
