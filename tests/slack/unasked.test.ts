import { expect, test } from 'vitest';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { isQuestion } from '../../bot/slack/listeners/questions.ts';
import { probeBot, sharedProbeBot } from '../support/bot.ts';

const config = {
  skills: ['knowledge.add_document', 'knowledge.search_knowledge'],
  channels: { C0GENERAL: { answers: 'questions' }, cli: { share_knowledge: true } },
};
const POLICY = { title: 'Policy', text: 'Refunds take five working days.' };

/** Each question's first reply, and the reply once it has a result. The default is to search for the question. */
const replies = new Map<string, [object | undefined, object]>();
const bot = await sharedProbeBot({
  config,
  model: ({ messages }) => {
    const query = messages.find(({ role }) => role === 'user').text;
    const [first = { calls: [{ skill: 'knowledge_search_knowledge', input: { query } }] }, second] = replies.get(query);
    return messages.at(-1).role === 'tool' ? second : first;
  },
});
await bot.run('knowledge.add_document', POLICY);

/** The run that a message opened, if any, and all that the bot posted or showed anywhere because of it. */
async function overheard(by, text: string, saying = {}) {
  const before = by.slack.workspace.messages.length;
  const { channel, ts } = await by.slack.say({ text, ...saying });
  await by.local.driver.idle();
  return { ts, run: await by.view(runIdOf(channel, ts)), posts: by.slack.workspace.messages.slice(before + 1) };
}

test('a question with a source gets one message in its thread, which names the source', async () => {
  replies.set('How long do refunds take?', [undefined, { text: 'Five working days.' }]);
  const { ts, posts } = await overheard(bot, 'How long do refunds take?');
  expect(posts).toMatchObject([
    { thread_ts: ts, text: expect.stringMatching(/^Five working days.\nSources consulted: Policy/) },
  ]);
});

test.each([
  ['the documents hold nothing', 'Where is the gym?', undefined, { text: 'On the roof.' }],
  ['the model finds no answer in them', 'Are refunds taxed?', undefined, { text: 'NO_ANSWER' }],
  ['the model consults nothing', 'Who wrote Faust?', { text: 'Goethe.' }, {}],
  ['the model fails', 'When are refunds due?', undefined, { status: 400 }],
  ['the model asks back', 'Which refunds?', { calls: [{ skill: 'ask_requester', input: { question: 'Whose?' } }] }, {}],
  [
    'the model wants an effect',
    'Can you write an entry?',
    { calls: [{ skill: 'probe_write', input: {} }] },
    { text: 'Written.' },
  ],
])('nothing is posted or done, and the run ends, when %s', async (_title, text, first, second) => {
  replies.set(text, [first, second]);
  const { run, posts } = await overheard(bot, text);
  expect(['completed', 'failed', 'cancelled']).toContain(run.status);
  expect(posts).toEqual([]);
  expect(bot.calls(run.id)).toEqual([]);
  expect(bot.model.requests.at(-1).tools.map(({ name }) => name)).not.toContain('probe_write');
});

test('a guest is turned away in silence', async () => {
  expect(await overheard(bot, 'How long do refunds take?', { user: 'guest' })).toMatchObject({
    run: { status: 'failed' },
    posts: [],
  });
});

test('statements, replies in threads and questions in other channels open no run', async () => {
  const statement = await overheard(bot, 'Refunds take too long.');
  const reply = await overheard(bot, 'How long do refunds take?', { threadTs: statement.ts });
  const elsewhere = await overheard(bot, 'How long do refunds take?', { channel: 'C0OPS' });
  for (const heard of [statement, reply, elsewhere]) expect(heard).toMatchObject({ run: undefined, posts: [] });
});

test('without a model it quotes a good match, and keeps quiet about a weak one', async () => {
  const plain = await probeBot({ config });
  await plain.run('knowledge.add_document', POLICY);
  const { posts } = await overheard(plain, 'how long do refunds take');
  expect(posts).toMatchObject([{ text: expect.stringContaining('From "Policy":\nRefunds take five working days.') }]);
  const weak = await overheard(plain, 'Are refunds taxed?');
  expect(Object.values(weak.run.steps)).toMatchObject([{ output: { match: 'weak' } }]);
  expect(weak.posts).toEqual([]);
});

test.each([
  ['Hi all, does anyone know the wifi password', true],
  ['My laptop died. Who can help?', true],
  ['年假怎么申请', true],
  ['See <https://example.com/?a=1> and `a ? b : c`', false],
  ['<@U0ADMIN> can you look at this?', false],
  ['Thanks, that worked!', false],
])('"%s" is a question for the channel: %s', (text, expected) => {
  expect(isQuestion(text)).toBe(expected);
});
