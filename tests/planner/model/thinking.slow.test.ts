import { expect, test } from 'vitest';
import { probeBot } from '../../support/bot.ts';

const read = (n: number) => ({
  text: 'Looking.',
  reasoning: `Thought ${n}.`,
  calls: [{ skill: 'probe.read', input: { n } }],
});

test.each([
  ['deepseek-v4', 'chat'],
  ['gpt-6', 'responses'],
])(
  '%s behind a base URL gets its reasoning back over %s, on later turns and in a follow-up',
  async (name, protocol) => {
    const model = [read(1), read(2), { text: 'Both are read.' }, { text: 'Two.' }];
    const bot = await probeBot({ model, env: { SKILLHAND_MODEL: name, SKILLHAND_MODEL_EFFORT: 'max' } });
    const { status, reply, threadTs } = await bot.chat('read one and then two');
    expect([status, reply]).toEqual(['completed', expect.stringContaining('Both are read.')]);
    expect((await bot.chat('how many were there?', { threadTs })).reply).toContain('Two.');
    expect(JSON.stringify(bot.slack.workspace.messages)).not.toContain('Thought');

    const answered = bot.model.requests.filter(({ refused }) => !refused);
    expect(answered.map((request) => request.protocol)).toEqual(Array(4).fill(protocol));
    expect(bot.model.requests).toHaveLength(5);
    for (const { body } of answered) expect(body.reasoning_effort ?? body.reasoning.effort).toBe('max');
    const phases = answered[2].messages.flatMap(({ phase }) => phase ?? []);
    expect(phases).toEqual(protocol === 'chat' ? [] : ['commentary', 'commentary']);
  },
);
