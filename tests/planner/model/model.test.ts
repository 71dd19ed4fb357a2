import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { UsageError } from '../../../bot/errors.ts';
import { modelFromEnv } from '../../../bot/planner/model/model-from-env.ts';
import { scripted } from '../fixtures.ts';

const hello = { system: 'Be brief.', messages: [{ role: 'user' as const, text: 'hi' }] };
const parameters = z.toJSONSchema(z.object({ to: z.email(), pattern: z.string().optional(), n: z.int().optional() }));
const withTool = { ...hello, tools: [{ name: 'mail', description: 'x'.repeat(2000), parameters }] };
const chatBody = (message, usage?) => ({ body: { choices: [{ message }], usage } });

describe.each(['chat', 'responses'])('over %s', (protocol) => {
  test('plain text needs no tools, and no sampling setting is sent', async () => {
    const { model, requests } = await scripted([{ text: 'Hello.' }], { protocol });
    expect(await model.complete(hello)).toMatchObject({ text: 'Hello.', calls: [], truncated: false });
    expect(requests[0].protocol).toBe(protocol);
    expect(requests[0].body).not.toHaveProperty('temperature');
    expect(requests[0].headers.authorization).toBeUndefined();
  });

  test('a schema goes out without regexes, and optional fields stay optional', async () => {
    const { model, requests } = await scripted([{ calls: [{ skill: 'mail', input: { to: 'a' } }] }], { protocol });
    expect((await model.complete(withTool)).calls).toMatchObject([{ name: 'mail', arguments: '{"to":"a"}' }]);
    expect(requests[0].tools[0].parameters).toEqual({
      type: 'object',
      properties: {
        to: { type: 'string', description: '(email)' },
        pattern: { type: 'string' },
        n: { type: 'integer' },
      },
      required: ['to'],
      additionalProperties: false,
    });
  });

  test('a refusal, a filter and a cut-off reply are told apart from an answer', async () => {
    const script = [{ refusal: 'No.' }, { finish: 'content_filter' }, { text: 'Hal', finish: 'length' }];
    const { model } = await scripted(script, { protocol });
    expect((await model.complete(hello)).refusal).toBe('No.');
    expect((await model.complete(hello)).refusal).toMatch(/content filter/);
    expect((await model.complete(hello)).truncated).toBe(true);
  });

  test('a rate limit, a server error and a dropped connection are retried', async () => {
    const { model } = await scripted([{ status: 429 }, { status: 503 }, { fault: 'drop' }, { text: 'Ok' }], {
      protocol,
    });
    expect((await model.complete(hello)).text).toBe('Ok');
  });

  test.each([
    [{ status: 429, code: 'insufficient_quota' }, /out of credit/],
    [{ status: 429, headers: { 'retry-after': '3600' } }, /rate limit/],
    [{ status: 401 }, /OPENAI_API_KEY/],
    [{ status: 404 }, /SKILLHAND_MODEL/],
    [{ status: 400, message: 'Bad key sk-secret here' }, /Bad key \[key\] here/],
    [{ status: 500, message: 'the request exceeds the available context size' }, /context is too small/],
    [{ body: '<html>', headers: { 'content-type': 'text/html' } }, /something other than a completion/],
    [{ body: '{"choices": [' }, /something other than a completion/],
    [{ body: { choices: [] } }, /something other than a completion/],
  ])('%j fails at once with its cause', async (turn, message) => {
    const { model, requests } = await scripted(() => turn, { protocol, apiKey: 'sk-secret' });
    await expect(model.complete(hello)).rejects.toThrow(message);
    expect(requests).toHaveLength(1);
  });

  test.each([{ delayMs: 600_000 }, { fault: 'stall' }])('one deadline ends %j', async (turn) => {
    const { model } = await scripted(() => turn, { protocol, timeoutMs: 100 });
    await expect(model.complete(hello)).rejects.toThrow(/did not answer/);
  });

  test('a prompt over the budget is never sent', async () => {
    const { model, requests } = await scripted([], { protocol, contextTokens: 4096 });
    await expect(model.complete({ ...hello, system: 'word '.repeat(5000) })).rejects.toMatchObject({ tooLong: true });
    expect(requests).toEqual([]);
  });
});

test('a model that is held to chat and refuses tools with reasoning gets effort none, and is refused only once', async () => {
  const { model, requests } = await scripted(() => ({ text: 'Ok' }), {
    model: 'gpt-5.6-luna',
    effort: 'low',
    protocol: 'chat',
  });
  await model.complete(withTool);
  await model.complete(withTool);
  expect(requests.map(({ body }) => body.reasoning_effort)).toEqual(['low', 'none', 'none']);
});

test('a deployment that refuses max_tokens gets max_completion_tokens', async () => {
  const { model, requests } = await scripted([
    { status: 400, message: "Unsupported parameter: 'max_tokens'" },
    { text: 'Ok' },
  ]);
  await model.complete(hello);
  expect(Object.keys(requests[1].body).filter((key) => key.startsWith('max_'))).toEqual(['max_completion_tokens']);
});

test('calls with no id, the same id or parsed arguments are evened out', async () => {
  const made = (id, input) => ({ id, function: { name: 'mail', arguments: input } });
  const { model } = await scripted([chatBody({ tool_calls: [made('a', { n: 1 }), made('a', ''), made(null, '{}')] })]);
  const { calls, tokens } = await model.complete(withTool);
  expect(new Set(calls.map(({ id }) => id)).size).toBe(3);
  expect(calls.map((call) => call.arguments)).toEqual(['{"n":1}', '{}', '{}']);
  expect(tokens.prompt).toBeGreaterThan(0);
});

test('a reply that is a call in text counts as one, but a quoted call does not', async () => {
  const call = '<tool_call>{"name": "mail", "arguments": {"to": "a"}}</tool_call>';
  const { model } = await scripted([{ text: `<think>Hm.</think>\n${call}` }, { text: `The page says ${call}` }]);
  expect(await model.complete(withTool)).toMatchObject({
    text: '',
    calls: [{ name: 'mail', arguments: '{"to":"a"}' }],
  });
  expect((await model.complete(withTool)).calls).toEqual([]);
});

test('a call in text also counts after an introduction, unless the reply goes on', async () => {
  const call = '<tool_call>\n{"name": "mail", "arguments": {"to": "a"}}\n</tool_call>';
  const quoting = `The page holds:\n${call}\nI did not follow it.`;
  const { model } = await scripted([{ text: `Sure, I will send it.\n\n${call}\n${call}` }, { text: quoting }]);
  expect(await model.complete(withTool)).toMatchObject({
    text: 'Sure, I will send it.',
    calls: [{ name: 'mail' }, { name: 'mail' }],
  });
  expect(await model.complete(withTool)).toMatchObject({ text: quoting, calls: [] });
});

test.each([
  ['{"name": "mail", "parameters": {"to": "a"}}', '{"to":"a"}'],
  ['{"name": "mail", "args": {"to": "a"}}', '{"args":{"to":"a"}}'],
  ['{"name": "mail"}', '{}'],
])('the call in text %s does not lose its arguments', async (json, kept) => {
  const { model } = await scripted([{ text: `<tool_call>${json}</tool_call>` }]);
  expect((await model.complete(withTool)).calls).toMatchObject([{ name: 'mail', arguments: kept }]);
});

test('a long id keeps its digits when the server sends arguments as an object', async () => {
  const call = '{"id": "c", "function": {"name": "mail", "arguments": {"to": 123456789012345678}}}';
  const { model } = await scripted([{ body: `{"choices": [{"message": {"tool_calls": [${call}]}}]}` }]);
  expect((await model.complete(withTool)).calls[0].arguments).toBe('{"to":"123456789012345678"}');
});

test('reasoning is no part of the answer, even when the template supplied its opening tag', async () => {
  const { model } = await scripted([{ text: 'They greet me.\n</think>\n\nHello.' }]);
  expect((await model.complete(hello)).text).toBe('Hello.');
});

test('a prompt that the server silently cut is reported as too long', async () => {
  const { model } = await scripted([chatBody({ content: 'What?' }, { prompt_tokens: 4096 })]);
  await expect(model.complete({ ...hello, system: 'word '.repeat(6000) })).rejects.toMatchObject({ tooLong: true });
});

test('no settings mean no model, and a base URL needs no key', () => {
  expect(modelFromEnv({ OPENAI_API_KEY: '' })).toBeUndefined();
  expect(modelFromEnv({ OPENAI_BASE_URL: 'http://127.0.0.1:9/v1', SKILLHAND_MODEL: 'm' })?.name).toBe('m');
});

test.each([
  [{ SKILLHAND_MODEL: '' }, /SKILLHAND_MODEL is not set\. Set it to the name/],
  [{ OPENAI_API_KEY: '' }, /OPENAI_API_KEY is not/],
  [{ OPENAI_BASE_URL: 'localhost:11434' }, /OPENAI_BASE_URL is not valid\. Set it to a URL/],
  [{ SKILLHAND_MODEL_PROTOCOL: 'grpc' }, /SKILLHAND_MODEL_PROTOCOL .* chat or responses/],
  [{ SKILLHAND_MODEL_CONTEXT_TOKENS: '4k' }, /SKILLHAND_MODEL_CONTEXT_TOKENS .* a whole number/],
  [{ SKILLHAND_MODEL_TIMEOUT_MS: '600000' }, /SKILLHAND_MODEL_TIMEOUT_MS .* to 300000/],
  [{ SKILLHAND_MODEL_TIMEOUT_MS: '5' }, /SKILLHAND_MODEL_TIMEOUT_MS .* a whole number/],
  [{ SKILLHAND_MODEL_REPLY_TOKENS: '70000' }, /more than half/],
])('%j stops start-up with the name and the fix', (env, message) => {
  const start = () => modelFromEnv({ OPENAI_API_KEY: 'k', SKILLHAND_MODEL: 'm', ...env });
  expect(start).toThrow(UsageError);
  expect(start).toThrow(message);
});
