import { expect, test } from 'vitest';
import { dataOf, program, testRunner } from './test-runner.ts';

test('a skill in plain Python answers call after call', async () => {
  const { call } = await testRunner();
  for (const text of ['收入', 'again']) {
    expect(dataOf(await call(program({}, ['python3', 'handler.py']), { text }))).toEqual({ text });
  }
});

test('a shell loop around curl answers call after call', async () => {
  const { call } = await testRunner();
  for (const text of ['收入', 'again']) {
    expect(dataOf(await call(program({}, ['sh', 'handler.sh']), { text }))).toMatchObject({ input: { text } });
  }
});
