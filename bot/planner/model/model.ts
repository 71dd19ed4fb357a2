import type { JsonSchema } from '../../catalog/registry/json-schema.ts';
import { WordedError } from '../../errors.ts';
import type { Words } from '../../language/line.ts';

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote them, so not always JSON. */
  arguments: string;
  /** What a provider attaches to a call and demands back, such as Gemini's thought signature. */
  extra?: unknown;
}

/** What a thinking model attaches to a reply, and demands back with that reply's calls. Nobody is shown it. */
export interface Reasoning {
  /** On Chat Completions: `reasoning_content` and `reasoning_details`. */
  fields?: Record<string, unknown>;
  /** On Responses: the reply's items in their order, with each call's place. */
  items?: Record<string, unknown>[];
}

export type Message =
  /** `images` are data URLs. Only `pictures.ts` sets them, on the way out. */
  | { role: 'user'; text: string; images?: string[] }
  | { role: 'assistant'; text: string; calls?: ToolCall[]; reasoning?: Reasoning }
  | { role: 'tool'; callId: string; text: string };

export interface FunctionTool {
  /** Letters, digits, `_` and `-`, at most 64. */
  name: string;
  description: string;
  parameters: JsonSchema;
}

/** An image, which is read only if the model takes it. */
export interface Picture {
  name: string;
  mediaType: string;
  /** Undefined if it is gone. */
  read(): Promise<Buffer | undefined>;
}

export interface Prompt {
  system: string;
  messages: Message[];
  tools?: FunctionTool[];
  /** Shown with the last message from the user. */
  pictures?: Picture[];
  /** Shortens the model's own deadline. */
  timeoutMs?: number;
}

export interface Completion {
  text: string;
  calls: ToolCall[];
  reasoning?: Reasoning;
  /** The model declined, or a content filter stopped it. */
  refusal?: string;
  /** It ran out of tokens, so the text or the last call is cut off. */
  truncated: boolean;
  /** Estimated when the server does not report them. */
  tokens: { prompt: number; completion: number };
}

export interface Model {
  name: string;
  /** How many tokens a prompt may have: the context, less the room kept for the reply. */
  promptTokens: number;
  /** Rejects only with a `ModelError`, and within one deadline that covers every retry. */
  complete(prompt: Prompt): Promise<Completion>;
}

/** The message is fit to show in a thread, and can follow "because". */
export class ModelError extends WordedError {
  override readonly name = 'ModelError';
  /** The prompt did not fit, so a shorter one may work. */
  readonly tooLong: boolean;

  constructor(message: Words, options?: { tooLong?: boolean }) {
    super(message);
    this.tooLong = options?.tooLong ?? false;
  }
}

/** Errs on the high side without a tokenizer: 3.5 ASCII characters to a token, and a token for any other. */
export function estimateTokens(value: unknown): number {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  const others = text.replace(/[^\x80-\uffff]+/g, '').length;
  return Math.ceil((text.length - others) / 3.5) + others;
}
