import type OpenAI from 'openai';
import { parseJson } from '../../catalog/arguments/coerce.ts';
import type { Completion, Prompt, ToolCall } from './model.ts';

export const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;

/** What a request says beside the prompt. No sampling setting is sent, since reasoning models refuse them. */
export interface Dialect {
  model: string;
  protocol: 'chat' | 'responses';
  /** `open` while a refusal may change the protocol, and `tried` once it has. */
  protocolChoice: 'open' | 'tried' | 'fixed';
  replyTokens: number;
  limitName: 'max_tokens' | 'max_completion_tokens';
  effort?: (typeof EFFORTS)[number];
  /** Set once the server has refused tools with reasoning: `off` while it takes them without, else `needed`. */
  toolReasoning?: 'off' | 'needed';
  /** `always` also marks replies that had none. */
  returnsReasoning: 'as_given' | 'always' | 'never';
  takesImages: boolean;
  /** The media types of images that the server has said it does not take. */
  refusedTypes?: string[];
}

/** A completion as the server gave it. Compatible servers leave out ids and usage. */
export interface RawCompletion extends Omit<Completion, 'calls' | 'tokens'> {
  calls: (Omit<ToolCall, 'id' | 'arguments'> & { id?: string | null; arguments?: unknown })[];
  tokens: { prompt?: number | null; completion?: number | null; total?: number | null };
  isOllama?: boolean;
}

/** Makes one request. Throws a `ZodError` for a reply that is not of the protocol. */
export type Protocol = (
  client: OpenAI,
  prompt: Prompt,
  dialect: Dialect,
  signal: AbortSignal,
) => Promise<RawCompletion>;

export const FILTERED = "The provider's content filter stopped the reply.";

/** The SDK's own parsing assumes a well-formed reply, and rounds a long id in arguments that are sent as an object. */
export async function bodyOf(request: { asResponse(): Promise<Response> }): Promise<unknown> {
  return parseJson(await (await request.asResponse()).text());
}
