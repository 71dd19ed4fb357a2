import { ZodError } from 'zod';
import { parseJson } from '../../catalog/arguments/coerce.ts';
import { messageOf } from '../../errors.ts';
import { isRecord } from '../../is-record.ts';
import { ModelError } from './model.ts';
import type { Dialect } from './protocol.ts';
import { refusesToolsOnChat, rewording } from './rewording.ts';

export interface Fault {
  reason: string;
  tooLong?: boolean;
  /** Set when the same request may work later: the wait that the server asked for, or 0. */
  retryAfterMs?: number;
  /** Set when the server's refusal says how to word the request instead. */
  reword?: Partial<Dialect>;
  /** The request may work without its images. */
  blamesImages?: boolean;
}

/** The parts of the SDK's `APIError` that matter here. */
interface HttpError {
  status?: number;
  code?: unknown;
  type?: unknown;
  headers?: Headers;
}

/** Servers share no code for this, and llama.cpp has answered it with a 500. Ollama does, once it has dropped the request. */
const TOO_LONG =
  /context[ _](length|size|window)|maximum (context|number of tokens)|too many tokens|(prompt|input) is too long|no user query found/i;
const NO_VISION = /support|vision|multimodal|unknown variant|must be a string|expected string/i;
const DAMAGED = /format|decod|pars|size|large|image\/\w/i;
const MAX_DETAIL = 200;

export function faultOf(error: unknown, dialect: Dialect, apiKey: string | undefined): Fault {
  if (error instanceof ModelError) return { reason: error.message, tooLong: error.tooLong };
  if (error instanceof ZodError) {
    return { reason: "the model's server sent something other than a completion. Check OPENAI_BASE_URL" };
  }
  const { status, code, type, headers }: HttpError = error instanceof Object ? error : {};
  if (status === undefined) return { reason: "the model's server could not be reached", retryAfterMs: 0 };

  const said = `${code} ${type} ${messageOf(error)}`;
  if (said.includes('insufficient_quota')) return { reason: "the model's account is out of credit" };
  if (status === 401 || status === 403 || /API key (not valid|expired)/i.test(said))
    return { reason: "the model's server refused the key. Check OPENAI_API_KEY" };
  const detail = apiKey ? messageOf(error).replaceAll(apiKey, '[key]') : messageOf(error);
  const refused = `the model's server refused the request (${detail.slice(0, MAX_DETAIL)})`;
  const reword =
    [400, 404, 405, 422].includes(status) && !TOO_LONG.test(said) ? rewording(status, said, dialect) : undefined;
  if (reword) return { reason: refused, reword };
  if (refusesToolsOnChat(said, dialect)) {
    return {
      reason: `${dialect.model} takes tools only on Responses. Use a server that has it, and set SKILLHAND_MODEL_PROTOCOL to responses`,
    };
  }
  const { refusedTypes = [] } = dialect;
  const mediaType = /unsupported MIME type: (image\/\w+)/i.exec(said)?.[1];
  if (mediaType && !refusedTypes.includes(mediaType))
    return { reason: refused, reword: { refusedTypes: [...refusedTypes, mediaType] } };
  if (dialect.takesImages && blamesImages(status, said)) {
    // One damaged image says nothing about the next.
    const takesImages = !NO_VISION.test(said) || DAMAGED.test(said);
    return { reason: "the model's server refused an image", blamesImages: true, reword: { takesImages } };
  }
  return faultOfStatus(status, said, headers, dialect) ?? { reason: refused };
}

function faultOfStatus(
  status: number,
  said: string,
  headers: Headers | undefined,
  dialect: Dialect,
): Fault | undefined {
  if (status === 404) {
    return { reason: `the server does not know ${dialect.model}. Check SKILLHAND_MODEL and OPENAI_BASE_URL` };
  }
  if (status === 429) return { reason: "the model's rate limit was reached", retryAfterMs: retryAfterMs(headers) };
  if (status === 413 || TOO_LONG.test(said)) return { reason: "the model's context is too small", tooLong: true };
  if (status >= 500 || status === 408 || status === 409) {
    return { reason: `the model's server failed with status ${status}`, retryAfterMs: retryAfterMs(headers) };
  }
  return undefined;
}

/** Servers share no code for this either, so any refusal that is not understood otherwise counts. */
function blamesImages(status: number, said: string): boolean {
  if (status === 429 || TOO_LONG.test(said)) return false;
  return /image|vision|multimodal/i.test(said) || [400, 413, 415, 422].includes(status);
}

function retryAfterMs(headers: Headers | undefined): number {
  const after = headers?.get('retry-after') ?? '';
  const ms = Number(headers?.get('retry-after-ms')) || Number(after) * 1000 || Date.parse(after) - Date.now();
  return Math.max(ms || 0, 0);
}

/** The SDK finds an error's words only under `error`. Gemini puts that in an array, and others have `message` or `detail`. */
export const fetchWithPlainErrors: typeof fetch = async (url, init) => {
  const response = await fetch(url, init);
  if (response.ok) return response;
  const text = await response.text();
  const [body] = [parseJson(text)].flat();
  return new Response(isRecord(body) ? JSON.stringify({ error: body.error ?? body }) : text || null, response);
};
