import { z } from 'zod';
import { isRecord } from '../../../is-record.ts';
import { type Call, type Done, type SkillDefinition, SkillError } from '../../../skill-api/define-skill.ts';
import { statusLine } from '../../../skill-api/http/status.ts';
import { file } from '../../../skill-api/index.ts';
import { excerpt } from '../../../skill-api/wording.ts';
import { type Input, withDefaults } from '../../registry/json-schema.ts';
import { fileParameters } from '../check-files.ts';
import type { Inferred } from '../declaration.ts';
import { authsOf, type HttpFields } from '../fields.ts';
import { PLACEHOLDER } from '../placeholders.ts';
import { answerOf, refuseFailure, resultOf } from './answer.ts';
import { definitionOf } from './definition.ts';
import { readList, type WholeList } from './paging.ts';
import { fillValue, type Scope, scopeOf } from './scope.ts';
import { type Outgoing, type Sent, send } from './send.ts';

const output = z.object({
  status: z.int(),
  location: z.string().optional().describe('Where the server says that the result is.'),
  result: z.unknown().describe('The answer, or the declared part of it.'),
  truncated: z.boolean().optional().describe('Whether the result is a list that was cut short.'),
  text: z.string().optional().describe('The result for people, when no message or table shows it.'),
  file: file('The answer, when it is a download.').optional(),
});

type Output = z.output<typeof output>;

export function httpSkill({ fields, http }: { fields: Inferred; http: HttpFields }): SkillDefinition {
  const { undo } = http;
  const common = { auths: authsOf(http), files: fileParameters(fields.input) };
  const filled = (input: Input): Input => withDefaults(fields.input, input);
  return {
    ...definitionOf(fields),
    output,
    run: (input, call) => run({ ...http, ...common, writes: fields.effect !== 'none' }, filled(input), call),
    ...(undo && {
      undo: (input, data, call) =>
        takeBack({ ...undo, ...common, writes: true }, scopeOf(filled(input), call, data), call),
    }),
  };
}

async function run(http: HttpFields & Outgoing, input: Input, call: Call): Promise<Done<Output>> {
  const scope = scopeOf(input, call);
  const sent = await send(http, scope, call);
  await refuseFailure(sent, http.method, http.writes);
  const { status, headers } = sent.response;
  const summary = statusLine(sent.response, http.method);
  const data: Output = { status, location: sent.hide(headers.location), result: null, truncated: false };
  try {
    const { answer, file } = await answerOf(sent, http.result !== undefined, call);
    const { answer: whole, cut } = await wholeList(http, sent, answer, scope, call);
    Object.assign(data, { result: resultOf(sent, whole, http.result), file, truncated: cut !== undefined });
    const said = http.message
      ? messageFrom(http.message, scopeOf(input, call, data))
      : summary + (file ? ` The answer is in ${file.name}.` : '');
    if (!http.message && !file) data.text = readable(data.result);
    return { message: cut ? `${said} ${cut}` : said, data };
  } catch (error) {
    // The write has happened, whatever is wrong with its answer.
    if (http.writes && error instanceof SkillError) return { message: `${summary} ${error.message}`, data };
    throw error;
  }
}

function wholeList(
  http: HttpFields & Outgoing,
  { response }: Sent,
  answer: unknown,
  scope: Scope,
  call: Call,
): Promise<WholeList> {
  return readList(
    { answer, response },
    {
      http,
      call,
      maxItems: Number(fillValue(http.paging?.max_items, scope)),
      async fetch(page) {
        const sent = await send({ ...http, page }, scope, call);
        // Some servers say so of the page after the last.
        if (sent.response.status === 404) return void sent.response.discard();
        await refuseFailure(sent, http.method, http.writes);
        return { response: sent.response, ...(await answerOf(sent, true, call)) };
      },
    },
  );
}

async function takeBack(undo: Outgoing, scope: Scope, call: Call): Promise<string> {
  const sent = await send(undo, scope, call);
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
