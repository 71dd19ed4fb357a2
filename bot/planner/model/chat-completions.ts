import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import { z } from 'zod';
import type { Message } from './model.ts';
import { bodyOf, FILTERED, type Protocol } from './protocol.ts';

const call = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
  extra_content: z.unknown().optional(),
});

const choice = z.object({
  finish_reason: z.string().nullish(),
  message: z.object({
    content: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]).nullish(),
    refusal: z.string().nullish(),
    tool_calls: z.array(call).nullish(),
  }),
});

const reply = z.object({
  choices: z.tuple([choice], z.unknown()),
  usage: z.object({ prompt_tokens: z.number().nullish(), completion_tokens: z.number().nullish() }).nullish(),
});

export const chatCompletions: Protocol = async (client, { system, messages, tools = [] }, dialect, signal) => {
  const request = client.chat.completions.create(
    {
      model: dialect.model,
      messages: [{ role: 'system', content: system }, ...messages.map(toWire)],
      tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: { ...tool } })) : undefined,
      [dialect.limitName]: dialect.replyTokens,
      reasoning_effort: dialect.effort,
    },
    { signal },
  );
  const { choices, usage } = reply.parse(await bodyOf(request));
  const { content, refusal, tool_calls: calls } = choices[0].message;
  return {
    text: Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? ''),
    calls: (calls ?? []).map((made) => ({ id: made.id, ...made.function, extra: made.extra_content })),
    refusal: refusal || (choices[0].finish_reason === 'content_filter' ? FILTERED : undefined),
    truncated: choices[0].finish_reason === 'length',
    tokens: { prompt: usage?.prompt_tokens, completion: usage?.completion_tokens },
  };
};

function toWire(message: Message): ChatCompletionMessageParam {
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.text };
  if (message.role === 'user' && message.images?.length) {
    const images = message.images.map((url) => ({ type: 'image_url', image_url: { url } }) as const);
    return { role: 'user', content: [{ type: 'text', text: message.text }, ...images] };
  }
  if (message.role === 'user' || !message.calls?.length) return { role: message.role, content: message.text };
  return {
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
