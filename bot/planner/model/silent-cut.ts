/** Ollama fits a prompt to its context without a word, and that context is 4,096 tokens unless it is told otherwise. */
import { z } from 'zod';
import { estimateTokens, type Prompt } from './model.ts';

export const OLLAMA_CONTEXT_TOKENS = 4096;
const ASK_MS = 2_000;

const loaded = z.object({ models: z.array(z.object({ model: z.string(), context_length: z.int().positive() })) });

/** The context that Ollama has loaded the model with. Undefined if it does not say. */
export async function ollamaContext(baseUrl: string, name: string): Promise<number | undefined> {
  try {
    const url = new URL('../api/ps', baseUrl.replace(/\/?$/, '/'));
    const { models } = loaded.parse(await (await fetch(url, { signal: AbortSignal.timeout(ASK_MS) })).json());
    return models.find(({ model }) => model === name || model === `${name}:latest`)?.context_length;
  } catch {
    return undefined;
  }
}

/** For a server that cannot be asked, the only sign is its count of the prompt's tokens. */
export function looksCut(counted: number, given: Prompt): boolean {
  // A server need not count the reasoning that it is sent.
  const messages = given.messages.map((message) => ({ ...message, reasoning: undefined }));
  const prompt = { ...given, messages };
  const nearestPower = 2 ** Math.round(Math.log2(counted));
  if (counted >= 2000 && Math.abs(counted - nearestPower) <= 4) return estimateTokens(prompt) > counted * 1.2;
  if (counted > OLLAMA_CONTEXT_TOKENS || estimateTokens(prompt) < OLLAMA_CONTEXT_TOKENS * 1.2) return false;
  // Whole messages were dropped if the count is too small for all of them, and yet would do for the last.
  return counted < fewestTokens(prompt) && counted >= fewestTokens({ ...prompt, messages: messages.slice(-1) });
}

/** Errs on the low side. */
function fewestTokens(prompt: Prompt): number {
  const text = JSON.stringify(prompt).replace(/(.)\1{2,}/g, '$1');
  const others = text.replace(/\p{ASCII}+/gu, '').length;
  return (text.length - others) / 5.5 + others / 3;
}
