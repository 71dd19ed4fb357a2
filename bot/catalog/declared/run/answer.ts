import { parseExactly } from '../../../exact-json.ts';
import { type Call, SkillError } from '../../../skill-api/define-skill.ts';
import { isAttachment, isText, mediaTypeOf, saveAnswer } from '../../../skill-api/http/download.ts';
import { failureFor, isFailure, statusLine } from '../../../skill-api/http/status.ts';
import type { FileRef } from '../../../skill-api/protocol.ts';
import { readText } from '../../../skill-api/text.ts';
import { excerpt } from '../../../skill-api/wording.ts';
import { valueAt } from '../placeholders.ts';
import type { Sent } from './send.ts';

const MAX_ANSWER_BYTES = 10_000_000;
export const MAX_RESULT_BYTES = 1_000_000;
const MAX_EXPLANATION_BYTES = 100_000;

/** Throws unless the status says that the request succeeded. */
export async function refuseFailure(sent: Sent, method: string, writes: boolean): Promise<void> {
  const { response, hide } = sent;
  if (!isFailure(response.status, writes)) return;
  const { location, 'content-type': type = '' } = response.headers;
  const bytes = await response.read(MAX_EXPLANATION_BYTES).catch(() => Buffer.alloc(0));
  const text = (await decoded(bytes, response)) ?? '';
  const said = location ? `It points to ${location.replace(/[?#].*/, '')}, which was not followed.` : text;
  const explanation = type.includes('html') && !location ? '' : excerpt(hide(said));
  throw failureFor(response.status, writes, `${statusLine(response, method)} ${explanation}`.trim());
}

/** JSON as a value, and other text as it is. A download is a file, and also the answer if it is short text. */
export async function answerOf(
  sent: Sent,
  mustBeJson: boolean,
  call: Call,
): Promise<{ answer: unknown; file?: FileRef }> {
  const { response } = sent;
  const type = mediaTypeOf(response);
  const isUnlabelled = type.essence === 'application/octet-stream';
  const mayBeText = isText(type) || (isUnlabelled && !isAttachment(response));
  if (!mustBeJson && !mayBeText) return { answer: null, file: await saveAnswer(response, call) };

  const bytes = await response.read(MAX_ANSWER_BYTES);
  const text = await decoded(bytes, response);
  const isJson = mustBeJson || /json/i.test(response.headers['content-type'] ?? '');
  const parsed = (): unknown => (text && isJson ? parseJson(text, response.url.host) : text || null);
  if (mustBeJson || (text !== undefined && !isAttachment(response))) return { answer: parsed() };
  return {
    answer: bytes.length < MAX_RESULT_BYTES / 2 ? parsed() : null,
    file: await saveAnswer(response, call, bytes),
  };
}

/** The answer, or its part at `path`. */
export function resultOf(sent: Sent, answer: unknown, path: string | undefined): unknown {
  const { host } = sent.response.url;
  const result = path === undefined ? answer : valueAt(answer, path);
  if (result === undefined) throw new SkillError(424, `The answer from ${host} has no ${path}. Check http.result.`);
  if (Buffer.byteLength(JSON.stringify(result)) > MAX_RESULT_BYTES) {
    throw new SkillError(413, `The result is over ${MAX_RESULT_BYTES / 1e6} MB. Ask for less, or narrow http.result.`);
  }
  return sent.hide(result);
}

/** Nothing is guessed, as nobody could correct it: what is not in its stated encoding is a file. */
async function decoded(bytes: Buffer, response: Sent['response']): Promise<string | undefined> {
  const encoding = mediaTypeOf(response).params.get('charset') ?? 'utf-8';
  return (await readText(bytes, { encoding }).catch(() => undefined))?.text;
}

function parseJson(text: string, host: string): unknown {
  try {
    return parseExactly(text);
  } catch {
    throw new SkillError(424, `The answer from ${host} is not JSON.`);
  }
}
