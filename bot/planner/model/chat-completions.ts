import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import { z } from 'zod';
import type { Message } from './model.ts';
import { bodyOf, type Dialect, FILTERED, type Protocol } from './protocol.ts';

const call = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
  extra_content: z.unknown().optional(),
});

const replyMessage = z.object({
  content: z
    .union([z.string(), z.array(z.object({ type: z.string().optional(), text: z.string().optional() }))])
    .nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(call).nullish(),
  reasoning_content: z.unknown().optional(),
  reasoning_details: z.unknown().optional(),
});

/** Gemini's filter may leave only the reason. */
const choice = z
  .object({ finish_reason: z.string().nullish(), message: replyMessage.nullish() })
  .refine((it) => it.message || it.finish_reason);

const FILTER_REASON = /^content_filter|^(safety|recitation|blocklist|prohibited_content|spii)$/i;

const reply = z.object({
  system_fingerprint: z.unknown().optional(),
  choices: z.tuple([choice], z.unknown()),
  usage: z
    .object({
      prompt_tokens: z.number().nullish(),
      completion_tokens: z.number().nullish(),
      total_tokens: z.number().nullish(),
    })
    .nullish(),
});

export const chatCompletions: Protocol = async (client, { system, messages, tools = [] }, dialect, signal) => {
  const request = client.chat.completions.create(
    {
      model: dialect.model,
      messages: [{ role: 'system', content: system }, ...messages.map((it) => toWire(it, dialect))],
      tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: { ...tool } })) : undefined,
      [dialect.limitName]: dialect.replyTokens,
      reasoning_effort: dialect.toolReasoning === 'off' && tools.length > 0 ? 'none' : dialect.effort,
    },
    { signal },
  );
  const { choices, usage, system_fingerprint: fingerprint } = reply.parse(await bodyOf(request));
  const { content, refusal, tool_calls: calls, ...thoughts } = choices[0].message ?? {};
  const given = Object.entries(thoughts).filter(([, value]) => value !== null && value !== undefined);
  const said = Array.isArray(content)
    ? content.filter(({ type = '' }) => !/think|reason/.test(type))
    : [{ text: content }];
  return {
    text: said.map((part) => part.text ?? '').join(''),
    calls: (calls ?? []).map((made) => ({ id: made.id, ...made.function, extra: made.extra_content })),
    reasoning: given.length > 0 ? { fields: Object.fromEntries(given) } : undefined,
    isOllama: fingerprint === 'fp_ollama',
    refusal: refusal || (FILTER_REASON.test(choices[0].finish_reason ?? '') ? FILTERED : undefined),
    truncated: choices[0].finish_reason === 'length',
    tokens: { prompt: usage?.prompt_tokens, completion: usage?.completion_tokens, total: usage?.total_tokens },
  };
};

function toWire(message: Message, { returnsReasoning }: Dialect): ChatCompletionMessageParam {
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  if (message.role === 'user' && message.images?.length) {
    const images = message.images.map((url) => ({ type: 'image_url', image_url: { url } }) as const);
    return { role: 'user', content: [{ type: 'text', text: message.text }, ...images] };
  }
  if (message.role === 'user') return { role: 'user', content: message.text };
  const thoughts = { ...(returnsReasoning !== 'never' && message.reasoning?.fields) };
  // Kimi takes an empty one for none.
  if (returnsReasoning === 'always') thoughts.reasoning_content ||= ' ';
  if (!message.calls?.length) return { ...thoughts, role: 'assistant', content: message.text };
  return {
    ...thoughts,
    role: 'assistant',
    content: message.text || null,
    tool_calls: message.calls.map(({ id, name, arguments: json, extra }) => ({
      id,
      type: 'function',
      function: { name, arguments: json },
      extra_content: extra,
    })),
  };
}
