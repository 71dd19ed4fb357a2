import type { ResponseInputItem } from 'openai/resources/responses/responses';
import { z } from 'zod';
import { type Message, ModelError } from './model.ts';
import { bodyOf, FILTERED, type Protocol } from './protocol.ts';

const item = z.object({
  type: z.string(),
  call_id: z.string().nullish(),
  name: z.string().nullish(),
  arguments: z.unknown().optional(),
  content: z.array(z.object({ text: z.string().optional(), refusal: z.string().optional() })).nullish(),
});

const reply = z.object({
  output: z.array(item),
  error: z.object({ message: z.string() }).nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  usage: z.object({ input_tokens: z.number().nullish(), output_tokens: z.number().nullish() }).nullish(),
});

export const responses: Protocol = async (client, { system, messages, tools = [] }, dialect, signal) => {
  const request = client.responses.create(
    {
      model: dialect.model,
      instructions: system,
      input: messages.flatMap(toWire),
      // Strict is the default here, and makes the model fill every optional parameter.
      tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', ...tool, strict: false })) : undefined,
      max_output_tokens: dialect.replyTokens,
      reasoning: dialect.effort && { effort: dialect.effort },
      store: false,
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
    refusal:
      parts.find((part) => part.refusal)?.refusal ?? (incomplete?.reason === 'content_filter' ? FILTERED : undefined),
    truncated: incomplete?.reason === 'max_output_tokens',
    tokens: { prompt: usage?.input_tokens, completion: usage?.output_tokens },
  };
};

/** Items go back without their ids, which would make the server demand the reasoning that it has not stored. */
function toWire(message: Message): ResponseInputItem[] {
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
  return message.text ? [{ role: 'assistant', content: message.text }, ...calls] : calls;
}
