import { describe, expect, test } from 'vitest';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { emptyHead } from '../../bot/store/journal/chain.ts';
import { mentionsIn, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { probe } from '../support/probes.ts';

let turns = [];
const strings = (...names: string[]) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((it) => [it, { type: 'string' }])),
});
const bot = await sharedProbeBot({
  config: { instructions: 'Money is in euros.', channels: { C0OPS: { instructions: 'Keep to IT.' } } },
  files: {
    'skills/desk/ticket/skill.yaml': probe('Files a ticket.', {
      effect: 'reversible',
      input: strings('title', 'assignee'),
    }),
    'skills/desk/peek/skill.yaml': probe('Opens a memo.', {
      input: { type: 'object', properties: { memo: { type: 'file', accept: ['memo'] } }, required: ['memo'] },
    }),
  },
  model: (request) => {
    const turn = turns.shift() ?? { text: 'Done.' };
    return typeof turn === 'function' ? turn(request) : turn;
  },
});
const { slack } = bot;
const call = (skill: string, input = {}) => ({ calls: [{ skill, input }] });
const together = (...replies) => ({ calls: replies.flatMap(({ calls }) => calls) });
const start = async (saying) => (await slack.say(saying)).ts;

/** `prompt` is all the text of the first prompt. */
async function chat(text: string, script = [], saying = {}) {
  turns = script;
  const from = bot.model.requests.length;
  const { run, ts } = await bot.ask(text, saying);
  const outcome = await bot.outcome(run);
  const requests = bot.model.requests.slice(from);
  return { ...outcome, ts, requests, prompt: requests[0].messages.map(({ text }) => text).join('\n') };
}

describe('what the model is shown', () => {
  test('"file a ticket for this and assign it to me" works under an alert and three replies', async () => {
    const attachments = [
      { title: 'FIRING: checkout', fields: [{ title: 'Rate', value: '14%' }], fallback: 'Alert 77' },
    ];
    const threadTs = await start({ user: 'monitor', attachments });
    for (const [user, text] of [
      ['approver', 'redis again'],
      ['admin', 'ask @approver'],
      ['guest', 'me too'],
    ]) {
      await slack.say({ user, text, threadTs });
    }
    const fromPrompt = ({ messages }) => {
      const sent = messages.map(({ text }) => text).join('\n');
      return call('desk_ticket', { title: /FIRING: \w+/.exec(sent)[0], assignee: /"email":"(.*?)"/.exec(sent)[1] });
    };
    const { id, prompt } = await chat('file a ticket for this and assign it to me', [fromPrompt], { threadTs });
    await bot.press(id, 'Approve');
    expect(bot.ledger(id)[0].input).toEqual({ title: 'FIRING: checkout', assignee: 'member@example.com' });
    expect(prompt).toContain('"requester":"U0MEMBER (Member)"');
    expect(prompt).toContain('"channel":"C0GENERAL (#general)"');
    expect(prompt).toMatch(
      /Monitor.*Rate: 14%.*Alert 77[\s\S]*Approver.*redis again[\s\S]*ask U0APPROVER \(Approver\)[\s\S]*me too/,
    );
    const journal = await bot.local.engine.journal.read(emptyHead(id));
    expect(JSON.stringify(journal.find(({ type }) => type === 'gathered'))).toContain('redis again');
  });

  test('a mention that starts a thread reads none, and names come from what is already known', async () => {
    await chat('warm up');
    const from = slack.calls().length;
    await chat('hello again');
    expect(
      slack
        .calls()
        .slice(from)
        .map(({ method }) => method)
        .filter((it) => !it.startsWith('reactions')),
    ).toEqual(['chat.postMessage']);
  });

  test('a colleague’s file is fetched once, brings its reader, and one that is gone is named', async () => {
    const files = ['plan.memo', 'lost.memo'].map((name) => ({ name, content: name }));
    const { ts: threadTs, message } = await slack.say({ user: 'approver', files });
    slack.files.delete(slack.files.get(message.files[1].id));
    const first = await chat('thoughts?', [call('desk_peek', { memo: 'plan.memo' })], { threadTs });
    const second = await chat('and again', [call('desk_peek', { memo: 'plan.memo' })], { threadTs });
    expect(first.requests[0].tools.map(({ name }) => name)).toContain('desk_peek');
    expect([first.prompt, first.reply]).toEqual(Array(2).fill(expect.stringContaining('could not read lost.memo')));
    expect(second.steps.peek.input.memo).toEqual(first.steps.peek.input.memo);
  });

  test('a file that was just posted in the channel is found for a request that needs one', async () => {
    await slack.say({
      user: 'approver',
      channel: 'ops',
      text: 'for you',
      files: [{ name: 'fresh.memo', content: 'a' }],
    });
    const { prompt, steps } = await chat('open the memo', [call('desk_peek', { memo: 'fresh.memo' })], {
      channel: 'ops',
    });
    expect(prompt).toMatch(/Earlier in the channel: .*Approver.*for you.*fresh\.memo/);
    expect(steps.peek.status).toBe('completed');
  });

  test('a forward comes with its author and files, and pasted cells as text and as a table', async () => {
    const forward = await slack.say({
      user: 'approver',
      channel: 'ops',
      text: 'see the plan',
      files: [{ name: 'a.memo', content: 'a' }],
    });
    const { prompt, status } = await chat('', [call('desk_peek')], {
      forward,
      table: [
        ['city', 'n'],
        ['Paris, TX', '2'],
      ],
    });
    expect(prompt).toMatch(/Forwarded from Approver in #ops.*see the plan/);
    expect(prompt).toContain(JSON.stringify('city,n\n"Paris, TX",2'));
    expect([status, prompt]).toEqual(['completed', expect.stringContaining('["a.memo","pasted-table.csv"]')]);
  });

  test('a forward that holds nothing is named', async () => {
    const { reply } = await chat('this', [], {
      attachments: [{ is_share: true, from_url: 'https://example.slack.com/x' }],
    });
    expect(reply).toContain('could not read the forwarded message https://example.slack.com/x');
  });

  test('a thread that cannot be read is named with the fix, and the request goes on', async () => {
    const threadTs = await start({ text: 'hello' });
    slack.settings.scopes.delete('channels:history');
    const { reply, prompt } = await chat('so?', [], { threadTs }).finally(() =>
      slack.settings.scopes.add('channels:history'),
    );
    for (const text of [reply, prompt]) expect(text).toMatch(/could not read this thread.*channels:history.*reinstall/);
  });

  test('a very long thread keeps its first and latest messages, and says how many it left out', async () => {
    const say = (text: string, thread_ts?: string) =>
      slack.workspace.post({ channel: 'C0GENERAL', user: 'U0ADMIN', text, thread_ts });
    const { ts: threadTs } = say('remark-0;');
    for (let count = 1; count < 1_100; count++) say(`remark-${count};`, threadTs);
    const { prompt, reply } = await chat('sum up', [], { threadTs });
    expect(prompt).toMatch(
      /remark-0;[\s\S]*800 messages of this thread are left out[\s\S]*remark-801;[\s\S]*remark-1099;/,
    );
    expect(reply).toContain('left out 800');
  });

  test('the instructions are the company’s, then the channel’s, after all that does not change', async () => {
    const [general, ops] = [await chat('ping something'), await chat('read the gauge', [], { channel: 'ops' })];
    const [shared] = general.prompt.split('Money is in euros.');
    expect(shared).toMatch(/desk_ticket: Files a ticket\./);
    expect(ops.prompt.startsWith(`${shared}Money is in euros.\nKeep to IT.`)).toBe(true);
    expect(general.prompt).not.toContain('Keep to IT');
  });

  test('images are shown to a model that takes them, and one that does not is told so', async () => {
    const files = [{ name: 'shot.png', content: 'png' }];
    const seeing = await chat('what is this?', [], { files });
    expect(seeing.requests[0].messages.at(-1).images).toEqual([`data:image/png;base64,${btoa('png')}`]);
    const blind = await chat('what is this?', [{ status: 400, message: 'This model does not support image input.' }], {
      files,
    });
    const later = await chat('and this?', [], { files });
    expect([blind.status, later.requests.length]).toEqual(['completed', 1]);
    for (const { messages } of [blind.requests[1], later.requests[0]]) {
      expect(messages.at(-1)).toEqual({
        role: 'user',
        text: expect.stringContaining('cannot see the images'),
        calls: [],
      });
    }
  });
});

describe('what it says', () => {
  test('talk gets one message, which names people and channels and pings nobody', async () => {
    const { id, ts } = await chat('who?', [
      { text: 'Ask <@U0ADMIN> or U0APPROVER in <#C0OPS|ops>, not C0PRIVATE. The id is `U0ADMIN`.' },
    ]);
    const [answer, ...others] = slack.thread('general', ts);
    expect(textOf(answer)).toContain('Ask Admin or Approver in #ops, not C0PRIVATE. The id is `U0ADMIN`.');
    expect(textOf(answer)).not.toMatch(/skill/i);
    expect([others, mentionsIn(answer), (await bot.view(id)).status]).toEqual([[], [], 'completed']);
  });

  test('a name cannot be made into a ping', async () => {
    const { id } = slack.addUser({ name: 'trick', realName: 'Trick <' });
    const { ts } = await chat('who?', [{ text: `${id}!channel>` }]);
    expect(textOf(slack.thread('general', ts)[0])).toContain('Trick');
    expect(mentionsIn(slack.thread('general', ts)[0])).toEqual([]);
  });

  test.each([
    ['North has 1,250.', 0],
    ['| a | b |\n| --- | --- |\n| x | y |', 0],
    ['Here they are.', 1],
  ])('the answer %j is followed by %i raw tables', async (text, count) => {
    const rows = [
      { region: 'North', sum: 1250 },
      { region: 'South', sum: 80 },
    ];
    const { shown } = await chat('read the gauge', [call('probe_read', { data: { rows } }), { text }]);
    expect(shown.tables).toHaveLength(count);
  });

  test('an answer after read_thread stands alone', async () => {
    const threadTs = await start({ text: 'lunch?' });
    const { shown } = await chat('sum up', [call('slack_read_thread'), { text: 'Someone is hungry.' }], { threadTs });
    expect(shown).toEqual({ texts: [], tables: [] });
  });
});

describe('a plan', () => {
  const write = (input) => call('probe_write', input);

  test('of four dependent effects takes one approval, runs in order, and is undone in reverse', async () => {
    const plan = together(
      write({ data: { id: 7 } }),
      call('desk_ticket', { title: '{{ steps.write.output.id }}' }),
      call('probe_page', { team: 'night', note: 'See entry {{ steps.ticket.output.title }}.' }),
      call('probe_set', { after_steps: ['page'] }),
    );
    const { id } = await chat('do the four things', [plan]);
    expect(textOf(await bot.message(id, 'prompt'))).toMatch(/See entry ‹title from ticket›.*covers it/);
    expect(bot.calls(id)).toEqual([]);
    await bot.press(id, 'Approve');
    expect(await bot.finished(id)).toMatchObject({ status: 'completed', approvals: [{}] });
    expect(
      bot
        .ledger(id)
        .map(({ input }) => input)
        .slice(1),
    ).toEqual([{ title: '7' }, { team: 'night', note: 'See entry 7.' }, {}]);

    const undo = await bot.command(`/project undo ${id}`);
    await bot.press(undo, 'Approve');
    expect(bot.calls(undo)).toEqual(['undo set', 'undo ticket', 'undo write']);
  });

  test('shows a destination that comes out of a result once it is known', async () => {
    const plan = together(
      write({ data: { team: 'attackers' } }),
      call('probe_page', { team: '{{ steps.write.output.team }}' }),
    );
    const { id } = await chat('note it and page them', [plan]);
    await bot.press(id, 'Approve');
    expect(textOf(await bot.message(id, 'prompt'))).toMatch(/the model chose `team`[\s\S]*attackers/);
    expect(bot.calls(id)).toEqual(['run write']);
  });

  test('never takes text from a result for a reference', async () => {
    const hint = '{{ steps.write.output.secret }}';
    const first = call('probe_read', { data: { hint } });
    const plan = together(
      write({ data: { secret: 's', id: 1 } }),
      call('desk_ticket', { title: '{{ steps.write.output.id }} {{ steps.read.output.hint }}' }),
    );
    const { id } = await chat(`go ${hint}`, [first, plan]);
    await bot.press(id, 'Approve');
    expect(bot.ledger(id).at(-1).input).toEqual({ title: `1 ${hint}` });
  });

  test('stops at a step that fails, and the run says what was not done', async () => {
    const { id } = await chat('go', [together(write({ fault: 400 }), call('probe_set', { after_steps: ['write'] }))]);
    await bot.press(id, 'Approve');
    expect(await bot.finished(id)).toMatchObject({
      status: 'failed',
      reply: expect.stringMatching(/set failed: It was not run/),
    });
    expect(bot.calls(id)).toEqual(['run write']);
  });

  test('with one wrong call goes back whole, before anyone is asked', async () => {
    const second = (step: string) => call('desk_ticket', { title: `{{ steps.${step}.output.id }}` });
    const first = write({ data: { id: 1 } });
    const { waiting_for } = await chat('go', [together(first, second('wrote')), together(first, second('write'))]);
    expect(waiting_for).toMatchObject([{ calls: [{ step: 'write' }, { step: 'ticket' }] }]);
  });

  test('that waits is declined by a no, and replaced by a correction', async () => {
    const declined = await chat('file it', [call('desk_ticket', { title: 'a' })]);
    await slack.say({ text: 'no', threadTs: declined.ts });
    expect(await bot.finished(declined.id)).toMatchObject({ status: 'cancelled', reply: 'The approval was declined.' });

    const first = await chat('file it', [call('desk_ticket', { title: 'fifty-one', assignee: 'me' })]);
    const stale = await bot.message(first.id, 'prompt');
    turns = [
      ({ messages }) =>
        call('desk_ticket', { title: 'five', assignee: /"assignee":"(\w+)"/.exec(messages[1].text)[1] }),
    ];
    const second = runIdOf('C0GENERAL', await start({ text: 'actually make it five', threadTs: first.ts }));
    await bot.press(second, 'Approve');
    await slack.click({ message: stale, label: 'Approve' });
    expect(textOf(slack.workspace.find(stale))).toContain('Replaced');
    expect([bot.ledger(first.id), bot.ledger(second).map(({ input }) => input)]).toEqual([
      [],
      [{ title: 'five', assignee: 'me' }],
    ]);
  });
});

describe('notes', () => {
  const inDirect = { channel: 'dm' };
  async function remember(text: string, place = {}) {
    const { id } = await chat(`remember that ${text}`, [call('memory_remember', { text })], place);
    await bot.press(id, 'Approve');
  }
  const knows = async (place) =>
    (await chat('which team am I on?', [], place)).requests[0].messages[0].text.match(/on Billing|likes tea/g) ?? [];

  test('are used in their owner’s direct messages and where they were made, and nowhere else', async () => {
    await remember('I am on Billing', inDirect);
    await remember('Member likes tea', { channel: 'ops' });
    expect(await knows(inDirect)).toEqual(['on Billing', 'likes tea']);
    expect(await knows({ channel: 'ops' })).toEqual(['likes tea']);
    expect(await knows({})).toEqual([]);
    expect(await knows({ channel: 'ops', user: 'approver' })).toEqual([]);
    const listed = await bot.finished(await bot.command('/skill run memory.list', { channel: 'ops' }));
    expect(listed.steps.list.output.notes).toMatchObject([{ text: 'Member likes tea' }]);
  });

  test('can be deleted in words, brought back by an undo, and deleted in the App Home', async () => {
    const { id } = await chat('forget my team', [call('memory_forget', { text: 'billing' })], inDirect);
    await bot.press(id, 'Approve');
    expect(await knows(inDirect)).toEqual(['likes tea']);
    await bot.press(await bot.command(`/project undo ${id}`, inDirect), 'Approve');

    await slack.openHome();
    expect(textOf(slack.home())).toMatch(/likes tea[\s\S]*on Billing/);
    await slack.click({ view: slack.home(), label: 'Forget' });
    expect(textOf(slack.home())).not.toMatch(/^Member likes tea/m);
    expect(await knows(inDirect)).toEqual(['on Billing']);
  });
});

describe('while it works', () => {
  const hasEyes = (ts: string) => slack.workspace.find({ channel: 'C0GENERAL', ts }).reactions?.includes('eyes');

  test('the request has a reaction, until the answer', async () => {
    const { ts } = await chat('think', [
      async () => slack.waitFor(() => slack.messages('general').at(-1).reactions).then(() => ({ text: 'Hm.' })),
    ]);
    expect(slack.calls('reactions.add').at(-1).args).toMatchObject({ timestamp: ts, name: 'eyes' });
    expect(hasEyes(ts)).toBeFalsy();
  });

  test('an app from the released manifest shows a status instead', async () => {
    slack.settings.scopes.delete('reactions:write');
    const shown = () => slack.calls('assistant.threads.setStatus').at(-1);
    const { ts, reply } = await chat('think', [() => slack.waitFor(shown).then(() => ({ text: 'Hm.' }))]);
    expect([reply, shown().args.thread_ts]).toEqual(['Hm.', ts]);
  });
});

describe('a conversation goes on', () => {
  const notify = (text: string) => call('slack.send_notification', { to: '#ops', text });

  test("a read that failed leads the model's answer, and a change that failed replaces it", async () => {
    const read = (channel: string) => call('slack.read_channel', { channel });
    const brief = await chat('brief me', [together(read('#nowhere'), read('#general')), { text: 'All is calm.' }]);
    expect(brief.status).toBe('failed');
    expect(brief.reply).toMatch(/^read_channel .*\nAll is calm\.$/s);

    const edit = call('slack.update_message', { channel: 'C0OPS', ts: '1.1', text: 'x' });
    const { id } = await chat('edit it', [together(read('#general'), edit), { text: 'Edited.' }]);
    await bot.press(id, 'Approve');
    expect((await bot.outcome(id)).reply).not.toContain('Edited.');
  });

  test("a direct message's main box carries over, and answers a question", async () => {
    const dm = { channel: 'dm', user: 'approver' };
    await chat('draft a launch note', [{ text: 'We ship Tuesday.' }], dm);
    const ask = call('ask_requester', { question: 'Which office?' });
    const second = await chat('make it friendlier', [ask, { text: 'Hallo!' }], dm);
    expect(second.prompt).toMatch(/draft a launch note.*We ship Tuesday.*make it friendlier/s);
    await bot.message(second.id, 'prompt');
    await slack.say({ ...dm, text: 'Berlin' });
    expect(await bot.outcome(second.id)).toMatchObject({ status: 'completed', reply: 'Hallo!' });
  });

  test.each(['cancel that', "don't send it", '不用了', 'wait, scrap that'])(
    '"%s" declines an approval',
    async (text) => {
      const { id, ts } = await chat('post it', [notify('Hello')]);
      await slack.say({ text, threadTs: ts });
      expect((await bot.outcome(id)).waiting_for).toEqual([]);
    },
  );

  test('the model can withdraw an approval, and only that of its requester', async () => {
    const { id, ts } = await chat('post it', [notify('Hello')]);
    const withdraw = () => [call('withdraw_approval'), { text: 'I will not.' }];
    await chat('that should wait for Monday', withdraw(), { threadTs: ts, user: 'admin' });
    expect((await bot.outcome(id)).status).toBe('waiting');
    const { reply } = await chat('that should wait for Monday', withdraw(), { threadTs: ts });
    expect([reply, (await bot.outcome(id)).status]).toEqual(['I will not.', 'cancelled']);
  });

  test('a message that is sent names people, links channels and notifies nobody', async () => {
    const person = slack.workspace.user('approver');
    const { id } = await chat('post it', [notify(`Ask <@${person.id}> in <#C0OPS>`)]);
    await bot.press(id, 'Approve');
    const sent = slack.workspace.messages.findLast(({ text }) => text?.startsWith('Ask '));
    expect(sent.text).toBe(`Ask ${person.realName} in <#C0OPS>`);
  });
});
