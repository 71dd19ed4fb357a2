import type { ResponseInputItem } from 'openai/resources/responses/responses';
import { z } from 'zod';
import { type Message, ModelError, type Reasoning } from './model.ts';
import { bodyOf, FILTERED, type Protocol } from './protocol.ts';

const item = z.looseObject({
  type: z.string(),
  call_id: z.string().nullish(),
  name: z.string().nullish(),
  arguments: z.unknown().optional(),
  content: z.array(z.looseObject({ text: z.string().optional(), refusal: z.string().optional() })).nullish(),
});

const reply = z.object({
  output: z.array(item),
  error: z.object({ message: z.string() }).nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  usage: z
    .object({
      input_tokens: z.number().nullish(),
      output_tokens: z.number().nullish(),
      total_tokens: z.number().nullish(),
    })
    .nullish(),
});

export const responses: Protocol = async (client, { system, messages, tools = [] }, dialect, signal) => {
  const returnsReasoning = dialect.returnsReasoning !== 'never';
  const request = client.responses.create(
    {
      model: dialect.model,
      instructions: system,
      input: messages.flatMap((it) => toWire(it, returnsReasoning)),
      // Strict is the default here, and makes the model fill every optional parameter.
      tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', ...tool, strict: false })) : undefined,
      max_output_tokens: dialect.replyTokens,
      reasoning: dialect.effort && { effort: dialect.effort },
      store: false,
      include: returnsReasoning && tools.length > 0 ? ['reasoning.encrypted_content'] : undefined,
    },
    { signal },
  );
  const { output, error, incomplete_details: incomplete, usage } = reply.parse(await bodyOf(request));
  if (error) throw new ModelError(`the model failed: ${error.message}`);
  const parts = output.flatMap(({ type, content }) => (type === 'message' ? (content ?? []) : []));
  return {
    text: parts.map((part) => part.text ?? '').join(''),
    calls: output
      .filter(({ type }) => type === 'function_call')
      .map((call) => ({ id: call.call_id, name: call.name ?? '', arguments: call.arguments })),
    reasoning: reasoningIn(output),
    refusal:
      parts.find((part) => part.refusal)?.refusal ?? (incomplete?.reason === 'content_filter' ? FILTERED : undefined),
    truncated: incomplete?.reason === 'max_output_tokens',
    tokens: { prompt: usage?.input_tokens, completion: usage?.output_tokens, total: usage?.total_tokens },
  };
};

/**
 * The server has stored nothing, so reasoning goes back whole or not at all. Without it the other items go without
 * their ids, which would make the server look for it, and keep only their `phase`.
 */
function reasoningIn(output: z.output<typeof item>[]): Reasoning | undefined {
  const items = output.slice(0, output.findLastIndex(({ type }) => type !== 'reasoning') + 1);
  const isWhole = items.every((it) => it.type !== 'reasoning' || it.encrypted_content || it.content?.length);
  const kept = items.flatMap(({ id, ...it }): Record<string, unknown>[] => {
    const ids = isWhole ? { id } : {};
    if (it.type === 'function_call') return [{ ...ids, type: it.type }];
    return it.type === 'message' || (it.type === 'reasoning' && isWhole) ? [{ ...ids, ...it }] : [];
  });
  return kept.some((it) => it.type === 'reasoning' || it.phase) ? { items: kept } : undefined;
}

function toWire(message: Message, returnsReasoning: boolean): ResponseInputItem[] {
  if (message.role === 'tool') return [{ type: 'function_call_output', call_id: message.callId, output: message.text }];
  if (message.role === 'user' && message.images?.length) {
    const images = message.images.map((url) => ({ type: 'input_image', image_url: url, detail: 'auto' }) as const);
    return [{ role: 'user', content: [{ type: 'input_text', text: message.text }, ...images] }];
  }
  if (message.role === 'user') return [{ role: 'user', content: message.text }];
  const calls = (message.calls ?? []).map(
    (call): ResponseInputItem => ({
      type: 'function_call',
      call_id: call.id,
      name: call.name,
      arguments: call.arguments,
    }),
  );
  const items = returnsReasoning && message.reasoning?.items;
  if (!items) return message.text ? [{ role: 'assistant', content: message.text }, ...calls] : calls;
  // The calls are the planner's copies, which lack sensitive values.
  const placed = items.flatMap((it) =>
    it.type === 'function_call' ? calls.splice(0, 1).map((call) => ({ ...it, ...call })) : [it],
  );
  return [...(placed as unknown as ResponseInputItem[]), ...calls];
}
