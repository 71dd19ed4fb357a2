import { z } from 'zod';
import type { JsonSchema } from '../../catalog/registry/json-schema.ts';
import { isRecord } from '../../is-record.ts';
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
  /** What came back of a reply's reasoning. */
  reasoning?: string;
  phase?: string;
  calls: { id: string; name: string; arguments: string }[];
}

export interface ScriptedReply {
  text?: string;
  /** `skill` picks the offered tool whose name ends with it, or else is sent as it is. `arguments` is raw text. */
  calls?: { skill: string; input?: unknown; arguments?: string }[];
  /** Sent apart from the text, as a thinking model does. The reply's calls are refused if they return without it. */
  reasoning?: string;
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
  z.object({ type: z.enum(['text', 'input_text', 'output_text']), text: z.string() }),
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
      reasoning_content: z.string().optional(),
      tool_calls: z
        .array(z.object({ id: z.string(), function: call }))
        .min(1)
        .optional(),
    }),
  ),
});

const item = z.union([
  z.object({ type: z.literal('reasoning'), encrypted_content: z.string() }).transform(
    ({ encrypted_content }): WireMessage => ({
      role: 'assistant',
      text: '',
      reasoning: encrypted_content,
      calls: [],
    }),
  ),
  call
    .extend({ type: z.literal('function_call'), call_id: z.string() })
    .transform(({ call_id: id, ...made }): WireMessage => ({ role: 'assistant', text: '', calls: [{ id, ...made }] })),
  z
    .object({ type: z.literal('function_call_output'), call_id: z.string(), output: z.string() })
    .transform(({ call_id: callId, output }): WireMessage => ({ role: 'tool', text: output, callId, calls: [] })),
  z
    .object({ role: z.enum(['system', 'developer', 'user', 'assistant']), content, phase: z.string().optional() })
    .transform(({ role, content, phase }): WireMessage => ({ role, phase, ...content, calls: [] })),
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
    messages: messages.map(
      ({ role, content, tool_call_id: callId, tool_calls: calls = [], reasoning_content: reasoning }) => ({
        role,
        reasoning,
        ...(content ?? { text: '' }),
        callId,
        calls: calls.map((made) => ({ id: made.id, ...made.function })),
      }),
    ),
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
