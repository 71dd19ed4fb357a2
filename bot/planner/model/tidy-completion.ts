import { randomUUID } from 'node:crypto';
import { parseJson } from '../../catalog/arguments/coerce.ts';
import { isRecord } from '../../is-record.ts';
import { type Completion, estimateTokens, type Prompt, type ToolCall } from './model.ts';
import type { RawCompletion } from './protocol.ts';

const TAGS = 'think|thinking|thought|reasoning';
const CODE = '```[\\s\\S]*?```|`[^`\\n]*`';
/** A block starts a line, or follows another. */
const CODE_OR_REASONING = new RegExp(
  `(${CODE})|(?<=(?:^|\\n|</(?:${TAGS})>) {0,8})<(${TAGS})>[\\s\\S]*?(?:</\\2>|$)`,
  'gi',
);

/** Evens out the habits of compatible servers. */
export function tidyCompletion({ isOllama: _, ...raw }: RawCompletion, prompt: Prompt): Completion {
  const text = withoutReasoning(raw.text);
  const callsAt = raw.calls.length === 0 && prompt.tools?.length ? startOfWrittenCalls(text) : text.length;
  return {
    ...raw,
    text: text.slice(0, callsAt).trim(),
    calls: withUniqueIds([...raw.calls, ...writtenCalls(text.slice(callsAt))], prompt),
    tokens: {
      prompt: raw.tokens.prompt ?? estimateTokens(prompt),
      completion: writtenTokens(raw),
    },
  };
}

/** Some chat templates supply the opening tag, so that the reply has only the closing one. A tag in code is a quotation. */
function withoutReasoning(text: string): string {
  const answer = text.replace(CODE_OR_REASONING, (whole, code) => (code ? whole : ''));
  const outsideCode = answer.replace(new RegExp(CODE, 'g'), (code) => ' '.repeat(code.length));
  const closing = new RegExp(`<(/?)(?:${TAGS})>`, 'i').exec(outsideCode);
  return (closing?.[1] ? answer.slice(closing.index + closing[0].length) : answer).trim();
}

/**
 * A server with no parser for its model passes calls on as text. They open the reply, or close it on lines of their own.
 * One in the middle of the text is a quotation.
 */
function startOfWrittenCalls(text: string): number {
  const start = text.search(/^<tool_call>/m);
  return start === 0 || (start > 0 && text.endsWith('</tool_call>')) ? start : text.length;
}

function writtenCalls(text: string): RawCompletion['calls'] {
  const bodies = text.split('<tool_call>').slice(1);
  return bodies.flatMap((body) => parseJson(body.split('</tool_call>')[0] ?? '')).map(writtenCall);
}

/** Arguments under any other key must not pass for none, or the skill would run with its defaults. */
function writtenCall(call: unknown): RawCompletion['calls'][number] {
  if (!isRecord(call)) return { name: 'unreadable' };
  const { name, type: _type, id: _id, ...rest } = call;
  return { name: String(name), arguments: rest.arguments ?? rest.parameters ?? rest };
}

function withUniqueIds(calls: RawCompletion['calls'], { messages }: Prompt): ToolCall[] {
  const used = new Set(messages.flatMap((message) => (message.role === 'tool' ? [message.callId] : [])));
  return calls.map((call) => {
    // Nine letters and digits, as Mistral demands.
    const id = call.id && !used.has(call.id) ? call.id : randomUUID().replaceAll('-', '').slice(0, 9);
    used.add(id);
    const json = typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments ?? {});
    return { ...call, id, arguments: json.trim() || '{}' };
  });
}

/** xAI and some of Gemini's gateways charge for reasoning, and have it only in the total. */
function writtenTokens({ tokens: { prompt, completion, total }, text, calls }: RawCompletion): number {
  return Math.max(completion ?? estimateTokens([text, calls]), prompt && total ? total - prompt : 0);
}
