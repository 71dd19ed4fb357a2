import { z } from 'zod';
import { isRecord, type JsonSchema } from '../../catalog/registry/json-schema.ts';
import { estimateTokens } from '../../planner/model/model.ts';

/** A request in one form, whichever protocol brought it. */
export interface ModelRequest {
  protocol: 'chat' | 'responses';
  body: Record<string, unknown>;
  tools: { name: string; description?: string; parameters?: JsonSchema; strict?: boolean | null }[];
  messages: WireMessage[];
  /** The text of every tool result, in order. */
  results: string[];
}

interface WireMessage {
  role: string;
  text: string;
  /** As data URLs. */
  images?: string[];
  callId?: string;
  calls: { id: string; name: string; arguments: string }[];
}

export interface ScriptedReply {
  text?: string;
  /** `skill` picks the offered tool whose name ends with it, or else is sent as it is. `arguments` is raw text. */
  calls?: { skill: string; input?: unknown; arguments?: string }[];
  refusal?: string;
  finish?: 'length' | 'content_filter';
}

const tool = z.object({
  name: z.string(),
  description: z.string().optional(),
  parameters: z.custom<JsonSchema>(isRecord).optional(),
  strict: z.boolean().nullish(),
});
const call = z.object({ name: z.string(), arguments: z.string() });

const part = z.union([
  z.object({ type: z.enum(['text', 'input_text']), text: z.string() }),
  z.object({ type: z.literal('image_url'), image_url: z.object({ url: z.string() }).transform(({ url }) => url) }),
  z.object({ type: z.literal('input_image'), image_url: z.string() }),
]);
const content = z.union([
  z.string().transform((text) => ({ text })),
  z.array(part).transform((parts) => ({
    text: parts.map((it) => ('text' in it ? it.text : '')).join(''),
    images: parts.flatMap((it) => ('image_url' in it ? it.image_url : [])),
  })),
]);

const chatRequest = z.looseObject({
  model: z.string(),
  tools: z.array(z.object({ type: z.literal('function'), function: tool })).optional(),
  messages: z.array(
    z.object({
      role: z.enum(['system', 'developer', 'user', 'assistant', 'tool']),
      content: content.nullish(),
      tool_call_id: z.string().optional(),
      tool_calls: z
        .array(z.object({ id: z.string(), function: call }))
        .min(1)
        .optional(),
    }),
  ),
});

const item = z.union([
  call
    .extend({ type: z.literal('function_call'), call_id: z.string() })
    .transform(({ call_id: id, ...made }): WireMessage => ({ role: 'assistant', text: '', calls: [{ id, ...made }] })),
  z
    .object({ type: z.literal('function_call_output'), call_id: z.string(), output: z.string() })
    .transform(({ call_id: callId, output }): WireMessage => ({ role: 'tool', text: output, callId, calls: [] })),
  z
    .object({ role: z.enum(['system', 'developer', 'user', 'assistant']), content })
    .transform(({ role, content }): WireMessage => ({ role, ...content, calls: [] })),
]);

const responsesRequest = z.looseObject({
  model: z.string(),
  instructions: z.string().default(''),
  tools: z.array(tool.extend({ type: z.literal('function') })).default([]),
  input: z.array(item),
});

export function readRequest(path: string, body: unknown): ModelRequest {
  if (!isRecord(body) || !/\/(responses|chat\/completions)$/.test(path)) throw new Error(`No such route: ${path}`);
  const request = path.endsWith('/responses') ? readResponses(body) : readChat(body);
  return { ...request, body, results: request.messages.flatMap(({ role, text }) => (role === 'tool' ? [text] : [])) };
}

type Parts = Pick<ModelRequest, 'protocol' | 'tools' | 'messages'>;

function readChat(body: unknown): Parts {
  const { tools = [], messages } = chatRequest.parse(body);
  return {
    protocol: 'chat',
    tools: tools.map((offered) => offered.function),
    messages: messages.map(({ role, content, tool_call_id: callId, tool_calls: calls = [] }) => ({
      role,
      ...(content ?? { text: '' }),
      callId,
      calls: calls.map((made) => ({ id: made.id, ...made.function })),
    })),
  };
}

function readResponses(body: unknown): Parts {
  const { tools, instructions, input } = responsesRequest.parse(body);
  return { protocol: 'responses', tools, messages: [{ role: 'system', text: instructions, calls: [] }, ...input] };
}

/** Images are left out, as a host does not count them by their length. */
export function tokensIn({ messages, tools }: ModelRequest): number {
  return estimateTokens([messages.map(({ images: _, ...message }) => message), tools]);
}

export function writeReply(request: ModelRequest, reply: ScriptedReply, number: number): object {
  const { text = null, refusal = null, finish } = reply;
  const calls = (reply.calls ?? []).map(({ skill, input = {}, arguments: json = JSON.stringify(input) }, index) => ({
    id: `call_${number}_${index}`,
    name: request.tools.find(({ name }) => `_${name}`.endsWith(`_${skill.replaceAll('.', '_')}`))?.name ?? skill,
    arguments: json,
  }));
  const [read, written] = [tokensIn(request), estimateTokens([text, calls])];

  if (request.protocol === 'chat') {
    const made = calls.map(({ id, ...rest }) => ({ id, type: 'function', function: rest }));
    const message = { role: 'assistant', content: text, refusal, tool_calls: made.length > 0 ? made : undefined };
    return {
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason: finish ?? (made.length > 0 ? 'tool_calls' : 'stop') }],
      usage: { prompt_tokens: read, completion_tokens: written },
    };
  }
  const content = [text && { type: 'output_text', text }, refusal && { type: 'refusal', refusal }].filter(Boolean);
  return {
    object: 'response',
    status: finish ? 'incomplete' : 'completed',
    incomplete_details: finish && { reason: finish === 'length' ? 'max_output_tokens' : finish },
    output: [
      { type: 'reasoning', summary: [] },
      ...(content.length > 0 ? [{ type: 'message', role: 'assistant', content }] : []),
      ...calls.map(({ id, ...rest }) => ({ type: 'function_call', call_id: id, ...rest })),
    ],
    usage: { input_tokens: read, output_tokens: written },
  };
}
