import { z } from 'zod';
import { UsageError } from '../../errors.ts';
import { createModel, DEFAULT_CONTEXT_TOKENS } from './create-model.ts';
import type { Model } from './model.ts';
import { EFFORTS } from './protocol.ts';

const wholeNumber = (least: number, most: number): z.ZodOptional<z.ZodCoercedNumber> =>
  z.coerce.number(`a whole number from ${least} to ${most}`).int().min(least).max(most).optional();

/** Each message says what to set the variable to. */
const settings = z.object({
  OPENAI_API_KEY: z
    .string()
    .regex(/^[!-~]+$/, 'the key alone, with no spaces')
    .optional(),
  OPENAI_BASE_URL: z.url({ protocol: /^https?$/, error: 'a URL such as http://localhost:11434/v1' }).optional(),
  SKILLHAND_MODEL: z.string('the name of a model that can call tools, or unset the OPENAI_ variables to use none'),
  SKILLHAND_MODEL_PROTOCOL: z.enum(['chat', 'responses'], 'chat or responses').optional(),
  SKILLHAND_MODEL_CONTEXT_TOKENS: wholeNumber(2048, 10_000_000),
  SKILLHAND_MODEL_REPLY_TOKENS: wholeNumber(64, 200_000),
  // A run plans for five minutes at most, and Node's fetch waits no longer than that for a reply.
  SKILLHAND_MODEL_TIMEOUT_MS: wholeNumber(100, 300_000),
  SKILLHAND_MODEL_IMAGES: z.enum(['on', 'off'], 'on or off').optional(),
  SKILLHAND_MODEL_EFFORT: z.enum(EFFORTS, `one of ${EFFORTS.join(', ')}`).optional(),
});

/** The configured model, or undefined if there is none. An empty variable counts as unset. */
export function modelFromEnv(env: Record<string, string | undefined>): Model | undefined {
  const given = Object.fromEntries(Object.keys(settings.shape).map((name) => [name, env[name]?.trim() || undefined]));
  if (!given.OPENAI_API_KEY && !given.OPENAI_BASE_URL) {
    if (!given.SKILLHAND_MODEL) return undefined;
    throw new UsageError(
      'SKILLHAND_MODEL is set, but OPENAI_API_KEY is not. Set it, or set OPENAI_BASE_URL to a server that needs no key.',
    );
  }
  const { data, error } = settings.safeParse(given);
  if (!data) {
    const lines = error.issues.map(({ path, message }) => {
      const name = String(path[0]);
      return `${name} is ${given[name] ? 'not valid' : 'not set'}. Set it to ${message}.`;
    });
    throw new UsageError([...new Set(lines)].join('\n'));
  }
  const { SKILLHAND_MODEL_CONTEXT_TOKENS: contextTokens, SKILLHAND_MODEL_REPLY_TOKENS: replyTokens } = data;
  if (replyTokens && replyTokens > (contextTokens ?? DEFAULT_CONTEXT_TOKENS) / 2) {
    throw new UsageError(
      'SKILLHAND_MODEL_REPLY_TOKENS is more than half the context. Lower it, or raise SKILLHAND_MODEL_CONTEXT_TOKENS.',
    );
  }
  return createModel({
    model: data.SKILLHAND_MODEL,
    apiKey: data.OPENAI_API_KEY,
    baseUrl: data.OPENAI_BASE_URL,
    protocol: data.SKILLHAND_MODEL_PROTOCOL,
    timeoutMs: data.SKILLHAND_MODEL_TIMEOUT_MS,
    effort: data.SKILLHAND_MODEL_EFFORT,
    takesImages: data.SKILLHAND_MODEL_IMAGES !== 'off',
    contextTokens,
    replyTokens,
  });
}
