import { parseJson } from '../../catalog/arguments/coerce.ts';
import { isRecord } from '../../is-record.ts';
import { type ModelRequest, tokensIn } from './model-wire.ts';

const NOT_PASSED_BACK = 'The `reasoning_content` in the thinking mode must be passed back to the API.';

/** Why OpenAI, Azure, DeepSeek, Gemini or llama.cpp would answer 400, so that what passes here suits them all. */
export function refusalOf(request: ModelRequest, contextTokens = 128_000): string | undefined {
  const tokens = tokensIn(request);
  if (tokens > contextTokens) return `This model's maximum context length is ${contextTokens}, but you sent ${tokens}.`;
  return ofTools(request) ?? ofHistory(request) ?? ofSettings(request) ?? ofThinking(request) ?? ofImages(request);
}

function ofTools({ tools, body, protocol }: ModelRequest): string | undefined {
  if (tools.length > 128) return "Invalid 'tools': array too long. Expected at most 128.";
  if (body.tools && tools.length === 0) return "Invalid 'tools': empty array.";
  if (new Set(tools.map(({ name }) => name)).size < tools.length) return 'Tool names must be unique.';
  for (const { name, description = '', parameters = { type: 'object' }, strict } of tools) {
    if (!isName(name)) return `Invalid tool name '${name}'. Expected a string that matches '^[a-zA-Z0-9_-]{1,64}$'.`;
    if (description.length > 1024) return `The description of '${name}' is longer than 1024 characters.`;
    if (parameters.type !== 'object') return `Invalid schema for function '${name}': the root must be an object.`;
    const fault = ofSchema(parameters, strict ?? protocol === 'responses');
    if (fault) return `Invalid schema for function '${name}': ${fault}.`;
  }
  return undefined;
}

function ofSchema(schema: unknown, strict: boolean): string | undefined {
  if (!isRecord(schema)) return undefined;
  const { type, items, pattern, required, anyOf } = schema;
  const properties = isRecord(schema.properties) ? schema.properties : {};
  if (type === 'array' && !items) return 'array schema missing items';
  if (typeof pattern === 'string' && /\\d|\(\?[=!]/.test(pattern)) return 'a pattern does not compile to a grammar';
  const allRequired = Object.keys(properties).every((name) => Array.isArray(required) && required.includes(name));
  if (strict && type === 'object' && !(allRequired && schema.additionalProperties === false)) {
    return 'in strict mode every field is required, and additionalProperties is false';
  }
  return [items, ...Object.values(properties), anyOf]
    .flat()
    .map((child) => ofSchema(child, strict))
    .find(Boolean);
}

function ofHistory({ messages }: ModelRequest): string | undefined {
  const open = new Set<string>();
  for (const { role, callId = '', calls } of messages) {
    if (role === 'tool' && !open.delete(callId)) return `The tool result for '${callId}' follows no call.`;
    if (role !== 'tool' && calls.length === 0 && open.size > 0) break;
    const broken = calls.find((call) => !isName(call.name) || parseJson(call.arguments) === undefined);
    if (broken) return `The call '${broken.id}' has an invalid name or arguments that are not JSON.`;
    for (const { id } of calls) open.add(id);
  }
  return open.size > 0 ? `No tool result was found for the calls ${[...open].join(', ')}.` : undefined;
}

function ofSettings({ body, protocol, tools }: ModelRequest): string | undefined {
  const model = String(body.model);
  if (!/^(o\d|gpt-[56])/.test(model)) return undefined;
  if ('max_tokens' in body) return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
  const reasons = (isRecord(body.reasoning) ? body.reasoning.effort : body.reasoning_effort) !== 'none';
  if (!reasons && model.startsWith('gpt-6')) return "Unsupported value: 'reasoning_effort' does not support 'none'.";
  if (reasons && ('temperature' in body || 'top_p' in body)) return 'Unsupported parameter: sampling with reasoning.';
  if (reasons && protocol === 'chat' && tools.length > 0 && /^gpt-(5\.[46]|6)/.test(model)) {
    return `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions.`;
  }
  return undefined;
}

/** DeepSeek wants the field on every message of its own, even one that had no reasoning. */
function ofThinking({ body, messages, tools }: ModelRequest): string | undefined {
  const isBare = messages.some(({ role, reasoning }) => role === 'assistant' && !reasoning);
  return isBare && tools.length > 0 && String(body.model).startsWith('deepseek') ? NOT_PASSED_BACK : undefined;
}

function ofImages({ body, messages }: ModelRequest): string | undefined {
  const hasGif = messages.some(({ images = [] }) => images.some((url) => url.startsWith('data:image/gif')));
  return hasGif && String(body.model).startsWith('gemini') ? 'Unsupported MIME type: image/gif' : undefined;
}

/** `given` is the reasoning that each call was made with. */
export function refusalOfReasoning({ messages }: ModelRequest, given: Map<string, string>): string | undefined {
  const returned = new Set(messages.map(({ reasoning }) => reasoning));
  const isLost = messages.flatMap(({ calls }) => calls).some(({ id }) => given.has(id) && !returned.has(given.get(id)));
  return isLost ? NOT_PASSED_BACK : undefined;
}

function isName(name: string): boolean {
  return /^[\w-]{1,64}$/.test(name);
}
