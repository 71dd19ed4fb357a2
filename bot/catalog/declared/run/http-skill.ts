import { z } from 'zod';
import { type Call, type Done, type SkillDefinition, SkillError } from '../../../skill-api/define-skill.ts';
import { statusLine } from '../../../skill-api/http/status.ts';
import { file } from '../../../skill-api/index.ts';
import { excerpt } from '../../../skill-api/wording.ts';
import { type Input, isRecord, withDefaults } from '../../registry/json-schema.ts';
import { fileParameters } from '../check-files.ts';
import type { Inferred } from '../declaration.ts';
import type { HttpFields, RequestFields } from '../fields.ts';
import { PLACEHOLDER } from '../placeholders.ts';
import { answerOf, refuseFailure } from './answer.ts';
import { definitionOf } from './definition.ts';
import { type Scope, scopeOf } from './scope.ts';
import { send } from './send.ts';

const output = z.object({
  status: z.int(),
  location: z.string().optional().describe('Where the server says that the result is.'),
  result: z.unknown().describe('The answer, or the declared part of it.'),
  text: z.string().optional().describe('The result for people, when no message or table shows it.'),
  file: file('The answer, when it is a download.').optional(),
});

type Output = z.output<typeof output>;

/** The names of the parameters that are files. */
type WithFiles = { files: string[] };

export function httpSkill({ fields, http }: { fields: Inferred; http: HttpFields }): SkillDefinition {
  const { undo, auth } = http;
  const files = fileParameters(fields.input);
  const filled = (input: Input): Input => withDefaults(fields.input, input);
  return {
    ...definitionOf(fields),
    output,
    run: (input, call) => run({ ...http, files }, fields.effect !== 'none', filled(input), call),
    ...(undo && {
      undo: (input, data, call) => takeBack({ ...undo, auth, files }, scopeOf(filled(input), call, data), call),
    }),
  };
}

async function run(http: HttpFields & WithFiles, writes: boolean, input: Input, call: Call): Promise<Done<Output>> {
  const sent = await send({ ...http, writes }, scopeOf(input, call), call);
  await refuseFailure(sent, http.method, writes);
  const { status, headers } = sent.response;
  const summary = statusLine(sent.response, http.method);
  const data: Output = { status, location: sent.hide(headers.location), result: null };
  try {
    Object.assign(data, await answerOf(sent, http.result, call));
  } catch (error) {
    // The write has happened, whatever is wrong with its answer.
    if (writes && error instanceof SkillError) return { message: `${summary} ${error.message}`, data };
    throw error;
  }
  if (http.message) return { message: messageFrom(http.message, scopeOf(input, call, data)), data };
  if (data.file) return { message: `${summary} The answer is in ${data.file.name}.`, data };
  return { message: summary, data: { ...data, text: readable(data.result) } };
}

async function takeBack(
  undo: RequestFields & Pick<HttpFields, 'auth'> & WithFiles,
  scope: Scope,
  call: Call,
): Promise<string> {
  const sent = await send({ ...undo, writes: true }, scope, call);
  const summary = statusLine(sent.response, undo.method);
  // An undo may be sent twice.
  const isGone = undo.method === 'DELETE' && [404, 410].includes(sent.response.status);
  if (!isGone) await refuseFailure(sent, undo.method, true);
  sent.response.discard();
  return isGone ? `${summary} There was nothing at that address to delete.` : summary;
}

/** Never throws for an absent value, since the request has already been sent. */
function messageFrom(template: string, scope: Scope): string {
  return template.replace(PLACEHOLDER, (_match, reference: string) => {
    const value = scope(reference) ?? '(none)';
    return excerpt(typeof value === 'object' ? JSON.stringify(value) : String(value));
  });
}

/** Slack shows a list of flat objects as a table, and nothing else of the data but its `text`. */
function readable(result: unknown): string | undefined {
  const isFlat = (row: unknown): boolean =>
    isRecord(row) && Object.values(row).every((cell) => typeof cell !== 'object' || cell === null);
  if (result === null || (Array.isArray(result) && result.length > 0 && result.every(isFlat))) return undefined;
  return typeof result === 'string' ? result : JSON.stringify(result, null, 2);
}
