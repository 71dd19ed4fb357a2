import { expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../../bot/workbench/testing/scripted-model.ts';

const user = { role: 'user', content: 'hi' };
const call = { role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'x', arguments: '{}' } }] };
const tool = (name, parameters?) => ({ type: 'function', function: { name, parameters } });

test.each([
  [{ tools: [tool('billing.refund')] }, /Invalid tool name/],
  [{ tools: Array.from({ length: 129 }, (_, index) => tool(`t${index}`)) }, /128/],
  [{ tools: [tool('x', { type: 'object', properties: { a: { type: 'array' } } })] }, /missing items/],
  [{ tools: [tool('x', { type: 'object', properties: { a: { pattern: '^\\d$' } } })] }, /grammar/],
  [{ messages: [{ role: 'tool', tool_call_id: 'a', content: '' }] }, /follows no call/],
  [{ messages: [user, call, user] }, /No tool result/],
  [{ model: 'o3', max_tokens: 5 }, /max_completion_tokens/],
  [{ model: 'gpt-5', temperature: 0 }, /sampling/],
])('case %# is refused as a real server would, and takes no turn', async (more, message) => {
  const server = await startScriptedModel([{ text: 'Hello.' }]);
  onTestFinished(() => server.close());
  const post = (body) =>
    fetch(`${server.url}/chat/completions`, {
      method: 'POST',
      body: JSON.stringify({ model: 'm', messages: [user], ...body }),
    });

  expect((await post(more)).status).toBe(400);
  expect(server.requests[0].refused).toMatch(message);
  expect((await (await post({})).json()).choices[0].message.content).toBe('Hello.');
});
