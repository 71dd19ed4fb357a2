import { setTimeout as sleep } from 'node:timers/promises';
import type OpenAI from 'openai';
import { backoffMs } from '../../backoff.ts';
import { say } from '../../language/line.ts';
import { chatCompletions } from './chat-completions.ts';
import { type Fault, faultOf, fetchWithPlainErrors } from './faults.ts';
import { type Completion, estimateTokens, type Model, ModelError, type Picture, type Prompt } from './model.ts';
import { withPictures } from './pictures.ts';
import type { Dialect, RawCompletion } from './protocol.ts';
import { responses } from './responses.ts';
import { looksCut, OLLAMA_CONTEXT_TOKENS, ollamaContext } from './silent-cut.ts';
import { tidyCompletion } from './tidy-completion.ts';
import { wireParameters } from './wire-schema.ts';

export interface ModelOptions {
  model: string;
  apiKey?: string;
  baseUrl?: string;
  /** Default: `chat` with a base URL, until the server asks for `responses`, which is the default without one. */
  protocol?: 'chat' | 'responses';
  /** The most that a prompt and its reply may hold together. */
  contextTokens?: number;
  /** Includes reasoning. Default: a quarter of the context, up to 8,192. */
  replyTokens?: number;
  effort?: Dialect['effort'];
  /** Default: true, until the server says otherwise. */
  takesImages?: boolean;
  /** For one completion, with all its retries. */
  timeoutMs?: number;
  /** The first wait between tries, when the server names none. It doubles each time. */
  backoffMs?: number;
}

export const DEFAULT_CONTEXT_TOKENS = 128_000;
const PROTOCOLS = { chat: chatCompletions, responses };
const MAX_TRIES = 4;
const MAX_REWORDINGS = 5;
const RECHECK_MS = 600_000;
/** Azure refuses a longer one. */
const MAX_DESCRIPTION = 1024;

export function createModel(options: ModelOptions): Model {
  const {
    model,
    baseUrl,
    contextTokens = DEFAULT_CONTEXT_TOKENS,
    timeoutMs = 60_000,
    backoffMs: firstMs = 250,
    takesImages = true,
  } = options;
  const replyTokens = options.replyTokens ?? Math.min(8192, Math.floor(contextTokens / 4));
  /** A context that the server has said is smaller. It is asked again later, as its operator may raise it. */
  let served: { tokens: number; until: number } | undefined;
  const promptTokens = (): number =>
    Math.min(
      contextTokens - replyTokens,
      served && served.until > Date.now() ? Math.floor(served.tokens * 0.75) : Infinity,
    );
  const limitName = !baseUrl || /^(o\d|gpt-[5-9])/.test(model) ? 'max_completion_tokens' : 'max_tokens';
  // Learns from refusals, so that only the first request pays for one.
  const dialect: Dialect = {
    ...{ model, replyTokens, limitName, effort: options.effort, takesImages },
    protocol: options.protocol ?? (baseUrl ? 'chat' : 'responses'),
    protocolChoice: options.protocol ? 'fixed' : 'open',
    returnsReasoning: 'as_given',
  };
  let client: Promise<OpenAI> | undefined;

  async function complete(given: Prompt): Promise<Completion> {
    const prompt = forWire(given);
    if (estimateTokens(prompt) > promptTokens()) {
      throw new ModelError("the model's context is too small", { tooLong: true });
    }
    client ??= connect(options);
    const limitMs = Math.ceil(Math.max(1, Math.min(timeoutMs, given.timeoutMs ?? timeoutMs)));
    return sendWithin(limitMs, await client, prompt, given.pictures);
  }

  async function sendWithin(
    limitMs: number,
    openai: OpenAI,
    prompt: Prompt,
    pictures: Picture[] = [],
  ): Promise<Completion> {
    const deadline = performance.now() + limitMs;
    const signal = AbortSignal.timeout(limitMs);
    let showsImages = pictures.length > 0;
    for (let tries = 1, rewordings = 0; ; ) {
      const sent = { ...dialect, takesImages: showsImages && dialect.takesImages };
      const whole = await withPictures({ ...prompt, pictures }, sent);
      try {
        const raw = await PROTOCOLS[sent.protocol](openai, whole, sent, signal);
        await refuseIfCut(raw, prompt);
        return tidyCompletion(raw, prompt);
      } catch (cause) {
        if (signal.aborted) throw new ModelError(say('noModel.timedOut', { seconds: Math.ceil(limitMs / 1000) }));
        const fault = faultOf(cause, sent, options.apiKey);
        const waitMs = waitAfter(fault, backoffMs({ firstMs }, tries - 1));
        const isSpent = fault.reword ? ++rewordings > MAX_REWORDINGS : tries++ === MAX_TRIES;
        if (isSpent || performance.now() + waitMs >= deadline) throw new ModelError(fault.reason, fault);
        Object.assign(dialect, fault.reword);
        showsImages &&= !fault.blamesImages;
        await sleep(waitMs);
      }
    }
  }

  async function refuseIfCut({ isOllama, tokens }: RawCompletion, prompt: Prompt): Promise<void> {
    const mayOverflow = isOllama && baseUrl && estimateTokens(prompt) > OLLAMA_CONTEXT_TOKENS / 2;
    const context = mayOverflow ? await ollamaContext(baseUrl, model) : undefined;
    if (context) served = { tokens: context, until: Date.now() + RECHECK_MS };
    if (context ? estimateTokens(prompt) > context : looksCut(tokens.prompt ?? 0, prompt)) {
      throw new ModelError(`the server read only ${tokens.prompt} tokens of the prompt`, { tooLong: true });
    }
  }

  return {
    name: model,
    get promptTokens() {
      return promptTokens();
    },
    complete,
  };
}

/** Infinite when trying again cannot help. */
function waitAfter({ reword, retryAfterMs = Number.POSITIVE_INFINITY }: Fault, usualMs: number): number {
  return reword ? 0 : Math.max(retryAfterMs, usualMs * (1 - Math.random() / 4));
}

function forWire({ system, messages, tools }: Prompt): Prompt {
  const wireTools = tools?.map(({ name, description, parameters }) => ({
    name,
    description: description.slice(0, MAX_DESCRIPTION),
    parameters: wireParameters(parameters),
  }));
  return { system, messages, tools: wireTools };
}

/** The SDK is large, and a bot with no model never loads it. */
async function connect({ apiKey, baseUrl }: ModelOptions): Promise<OpenAI> {
  const sdk = await import('openai');
  return new sdk.OpenAI({
    apiKey: apiKey ?? 'none',
    baseURL: baseUrl ?? 'https://api.openai.com/v1',
    defaultHeaders: apiKey ? undefined : { Authorization: null },
    // The SDK's own retries obey any Retry-After, past every deadline, and repeat a request that has no credit.
    maxRetries: 0,
    logLevel: 'off',
    fetch: fetchWithPlainErrors,
  });
}
