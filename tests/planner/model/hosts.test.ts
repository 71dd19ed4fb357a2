import { describe, expect, test } from 'vitest';
import { checkModel } from '../../../bot/cli/doctor/models.ts';
import { modelFromEnv } from '../../../bot/planner/model/model-from-env.ts';
import { scripted } from '../fixtures.ts';

const hello = { system: 'Be brief.', messages: [{ role: 'user' as const, text: 'hi' }] };
const withTool = { ...hello, tools: [{ name: 'mail', description: 'Sends.', parameters: { type: 'object' } }] };

describe('a thinking model', () => {
  test("OpenRouter's reasoning_details go back unchanged, and a server that refuses them goes without", async () => {
    const reasoning_details = [{ type: 'reasoning.encrypted', data: 'abc', index: 0 }];
    const tool_calls = [{ id: 'c', function: { name: 'mail', arguments: '{}' } }];
    const { model, requests } = await scripted([
      { body: { choices: [{ message: { tool_calls, reasoning_details } }] } },
      { status: 400, message: "property 'reasoning_details' is unsupported" },
      { text: 'Sent.' },
    ]);
    const { text, calls, reasoning } = await model.complete(withTool);
    const messages = [
      ...hello.messages,
      { role: 'assistant', text, calls, reasoning },
      { role: 'tool', callId: 'c', text: 'ok' },
    ];
    expect((await model.complete({ ...withTool, messages })).text).toBe('Sent.');
    expect(requests.slice(1).map(({ body }) => body.messages[2].reasoning_details)).toEqual([
      reasoning_details,
      undefined,
    ]);
  });

  test('a gateway with no Responses keeps to chat, and only requests with tools lose their reasoning', async () => {
    const { model, requests } = await scripted(
      ({ protocol }) => (protocol === 'chat' ? { text: 'Ok' } : { status: 404 }),
      { model: 'gpt-5.6', effort: 'low' },
    );
    for (const prompt of [withTool, withTool, hello]) expect((await model.complete(prompt)).text).toBe('Ok');
    expect(requests.map(({ protocol, body }) => body.reasoning_effort ?? protocol)).toEqual([
      'low',
      'responses',
      'none',
      'none',
      'low',
    ]);
  });

  test('a model that takes tools only on Responses, and is held to chat, fails with the setting to change', async () => {
    const { model } = await scripted(() => ({ text: 'Ok' }), { model: 'gpt-6', protocol: 'chat' });
    await expect(model.complete(withTool)).rejects.toThrow('SKILLHAND_MODEL_PROTOCOL');
  });

  test('a model that refuses effort none is left to its own', async () => {
    const { model } = await scripted([{ text: 'Ok' }], { model: 'gpt-6', effort: 'none', protocol: 'responses' });
    expect((await model.complete(withTool)).text).toBe('Ok');
    expect(modelFromEnv({ OPENAI_API_KEY: 'k', SKILLHAND_MODEL: 'm', SKILLHAND_MODEL_EFFORT: 'max' })).toBeDefined();
  });

  test('doctor fails a server that takes a call and refuses its result', async () => {
    const call = { reasoning: 'Look.', calls: [{ skill: 'find_ticket', input: { number: 4172 } }] };
    const check = async (second: object) => checkModel((await scripted([call, second])).model);
    expect(await check({ text: 'It is open.' })).toMatchObject({ status: 'ok' });
    expect(JSON.stringify(await check({ status: 400, message: 'No tool role.' }))).toMatch(/failed.*No tool role/);
  });

  test.each([
    ['<reasoning>They greet me.</reasoning>Hello.', 'Hello.'],
    ['<thinking>One.</thinking>\n<think>Two.</think> Hello.', 'Hello.'],
    ['They greet me, so greet back.</think>Hello.', 'Hello.'],
    ['Hello.\n<thinking>Offer help?</thinking>\nAsk away.', 'Hello.\n\nAsk away.'],
    ['<thinking>I never finish', ''],
    [
      'The tag `</think>` ends it:\n```\n<think>a</think>\n```',
      'The tag `</think>` ends it:\n```\n<think>a</think>\n```',
    ],
  ])('reasoning in the text %j is no part of the answer', async (text, answer) => {
    expect((await (await scripted([{ text }])).model.complete(hello)).text).toBe(answer);
  });
});

describe('Gemini', () => {
  test.each([
    ['Unknown name "foo": Cannot find field.', /Cannot find field/],
    ['API key not valid. Please pass a valid API key.', /Check OPENAI_API_KEY/],
    ['The input token count (9) exceeds the maximum number of tokens allowed (8).', /context is too small/],
  ])('the error %j is read inside its array', async (message, cause) => {
    const { model } = await scripted([
      { status: 400, body: [{ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }] },
    ]);
    await expect(model.complete(hello)).rejects.toThrow(cause);
  });

  test('a filtered reply that has no message is a refusal', async () => {
    const { model } = await scripted([
      { body: { choices: [{ finish_reason: 'content_filter: PROHIBITED_CONTENT' }] } },
    ]);
    expect((await model.complete(hello)).refusal).toMatch(/content filter/);
  });
});

describe('Ollama', () => {
  const turns = (count: number) =>
    Array.from({ length: count }, (_, at) => ({
      role: at % 2 ? 'assistant' : 'user',
      text: 'some words '.repeat(200),
    }));

  test('a reply to a prompt that lost its oldest messages is not used, and the real context is learnt', async () => {
    const { model } = await scripted(() => ({ text: 'Ok' }), { limits: { ollama: true } });
    expect((await model.complete({ ...hello, messages: turns(3) })).text).toBe('Ok');
    await expect(model.complete({ ...hello, messages: turns(7) })).rejects.toMatchObject({ tooLong: true });
    expect(model.promptTokens).toBe(3072);
  });

  test('a server that does not say what it is gives itself away by its count, but a small count alone means nothing', async () => {
    const counting = (prompt_tokens: number) => ({
      body: { choices: [{ message: { content: 'Ok' } }], usage: { prompt_tokens } },
    });
    const { model } = await scripted([counting(3300), counting(7000), counting(12)]);
    const prompt = { ...hello, messages: turns(15) };
    await expect(model.complete(prompt)).rejects.toMatchObject({ tooLong: true });
    for (const _ of [7000, 12]) expect((await model.complete(prompt)).text).toBe('Ok');
  });

  test('"no user query found" is a context that is too small, and not an outage', async () => {
    const { model, requests } = await scripted([{ status: 500, message: 'no user query found in messages' }]);
    await expect(model.complete(hello)).rejects.toMatchObject({ tooLong: true });
    expect(requests).toHaveLength(1);
  });
});

test.each(['chat', 'responses'])(
  'over %s, reasoning is counted once, whether or not the host adds it in',
  async (protocol) => {
    const tokensAt = async (name: string, reasoning?: string) => {
      const { model } = await scripted([{ text: 'Yes.', reasoning }], { model: name, protocol });
      return (await model.complete(hello)).tokens.completion;
    };
    const long = 'Let me think. '.repeat(100);
    expect(await tokensAt('grok-4', long)).toBe(await tokensAt('other', long));
    expect(await tokensAt('grok-4', long)).toBeGreaterThan((await tokensAt('grok-4')) + 300);
  },
);

test('a host that takes no GIF is still shown the other pictures, then and later, and is not sent a GIF again', async () => {
  const { model, requests } = await scripted(() => ({ text: 'A chart.' }), { model: 'gemini-3-pro' });
  const picture = (type: string) => ({
    name: `a.${type}`,
    mediaType: `image/${type}`,
    read: async () => Buffer.from('x'),
  });
  for (const _ of [1, 2]) await model.complete({ ...hello, pictures: [picture('gif'), picture('png')] });
  const shown = requests.map(({ messages }) => messages.at(-1).images?.map((url) => url.slice(11, 14)));
  expect(shown).toEqual([['gif', 'png'], ['png'], ['png']]);
  expect(requests[1].messages.at(-1).text).not.toContain('a.gif');
});
