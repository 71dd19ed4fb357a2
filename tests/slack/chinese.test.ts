import { describe, expect, test } from 'vitest';
import { emptyHead } from '../../bot/store/journal/chain.ts';
import { mentionsIn, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

let calls = [];
const bot = await sharedProbeBot({
  config: { rules: [{ skills: ['probe.set'], approvers: ['U0ADMIN'] }] },
  templates: {
    ticket: `
parameters: [{ name: size, type: integer, max: 5, required: true }]
steps: [{ name: file, skill: probe.write }]`,
  },
  model: ({ results }) => (results.length > 0 ? { text: '好了。' } : calls ? { calls } : { status: 401 }),
});
const { slack } = bot;
const wen = slack.addUser({ name: 'wen', locale: 'zh-CN' });
slack.workspace.channels.find(({ name }) => name === 'general').members.push(wen.id);

function ask(text: string, skill: string, input = {}, saying = {}) {
  calls = [{ skill, input }];
  return bot.ask(text, saying);
}

const shown = async (run: string, kind) => textOf({ blocks: (await bot.message(run, kind)).blocks });
const latestEphemeral = () => textOf(slack.workspace.messages.findLast(({ visibleTo }) => visibleTo));

/** Words in Latin letters that are neither code, nor a mention, an emoji or a time. */
const englishIn = (text: string) => text.replace(/```[\s\S]*?```|`[^`]*`|<[^>]*>|:[\w+-]+:/g, '').match(/[a-z]{2,}/gi);

describe('a request in Chinese', () => {
  test('gets its prompt, buttons, receipt and undo in Chinese, whatever is set in Slack', async () => {
    const { run } = await ask('帮我写一条记录', 'probe_write');
    const prompt = await bot.message(run, 'prompt');
    expect(textOf(prompt)).toMatch(/请确认后我再继续[\s\S]*可以撤销[\s\S]*批准[\s\S]*拒绝/);
    expect(englishIn(await shown(run, 'prompt'))).toBeNull();

    await slack.click({ message: prompt, label: '批准', user: 'approver' });
    expect(latestEphemeral()).toContain('Only the person who asked');
    await bot.press(run, '批准');
    expect(latestEphemeral()).toContain('已批准。');
    await bot.finished(run);
    await bot.local.driver.idle();
    expect(await shown(run, 'receipt')).toMatch(/\*已完成\*[\s\S]*由 <@U0MEMBER> 批准/);
    expect(englishIn(await shown(run, 'receipt'))).toBeNull();
    expect(englishIn(await shown(run, 'answer'))).toBeNull();

    await slack.click({ message: await bot.message(run, 'receipt'), label: '撤销' });
    const [undo] = /r[0-9a-f]{16}/.exec(latestEphemeral());
    expect(await shown(undo, 'prompt')).toContain('请确认后我再继续');
  });

  test("is undone by typing the button's label in its thread", async () => {
    const { run, ts } = await ask('帮我写一条记录', 'probe_write');
    await bot.press(run, '批准');
    await bot.finished(run);
    await bot.ask('撤销', { threadTs: ts });
    const told = await slack.waitFor(() =>
      slack.workspace.messages.find(({ text }) => text?.includes(`再撤销 ${run}`)),
    );
    const [undo] = /r[0-9a-f]{16}/.exec(told.text);
    await bot.press(undo, '批准');
    await bot.finished(undo);
    expect((await bot.view(run))?.status).toBe('rolled_back');
  });

  test('is told in Chinese that its skill crashed', async () => {
    const { run } = await ask('帮我写一条记录', 'probe_write', { fault: 'crash' });
    await bot.press(run, '批准');
    const posted = () => slack.workspace.messages.map((message) => textOf(message)).join('\n');
    await expect.poll(posted, { timeout: 20_000 }).toContain('技能崩溃了（The skill crashed');
  });

  test('is refused in Chinese with the admins mentioned, and stays in English for the audit', async () => {
    const { run } = await ask('请运行 probe.payroll', 'probe_payroll');
    const answer = await bot.message(run, 'answer');
    expect(textOf(answer)).toContain('使用 probe.payroll 需要授权。请联系管理员：<@U0ADMIN>。');
    expect(mentionsIn(answer)).toEqual(['U0ADMIN']);
    const english = 'probe.payroll needs a grant. Ask an admin: U0ADMIN.';
    const events = await bot.local.engine.journal.read(emptyHead(run));
    expect(events.find(({ type }) => type === 'halted').body.message).toBe(english);
    expect((await bot.view(run)).reply).toBe(english);
  });

  test('goes on in Chinese after a restart, and so does a follow-up with no words to tell by', async () => {
    const { run, ts } = await ask('帮我写一条记录', 'probe_write');
    await bot.message(run, 'prompt');
    await bot.restart();
    await bot.press(run, 'Decline');
    expect(await shown(run, 'answer')).toContain('审批被拒绝。');
    const next = await ask('again', 'probe_write', {}, { threadTs: ts });
    expect(await shown(next.run, 'prompt')).toContain('请确认后我再继续');
  });

  test("reaches an approver outside its thread in the approver's own language", async () => {
    const { run } = await ask('把开关打开', 'probe_set', {}, { channel: 'dm' });
    await bot.press(run, '批准');
    const copy = await slack.waitFor(() => slack.workspace.messages.find((it) => it.channel === slack.dm('admin').id));
    expect(textOf(copy)).toMatch(/needs your approval[\s\S]*Approve/);
  });

  test('is read back in Chinese when the model is down', async () => {
    calls = undefined;
    const { run } = await bot.ask('ping db1 然后把结果发给所有人');
    const prompt = await bot.message(run, 'prompt');
    expect(textOf(prompt)).toMatch(/你是这个意思吗？.*\n没有理解：“.*发给所有人”[\s\S]*就这样运行/);
  });

  test('for help is answered in Chinese', async () => {
    const { ts } = await bot.ask('你能做什么？');
    expect(textOf(await slack.waitFor(() => slack.thread('general', ts)[0]))).toMatch(
      /以下是你可以让我做的事[\s\S]*启动/,
    );
  });
});

describe('someone whose Slack is in Chinese', () => {
  const command = async (name: string, text: string) =>
    textOf({ blocks: (await slack.command({ command: name, text, user: 'wen' })).body?.blocks });

  test('is shown the Chinese example of a skill that has one', async () => {
    expect(await command('/skill', 'list')).toContain('“通知 #ops 发布已经完成”');
  });

  test('gets the commands, their mistakes and the App Home in Chinese', async () => {
    for (const group of ['/project', '/skill']) {
      expect(
        englishIn((await command(group, 'help')).replace(/\/\w+|domain|id@version|cron|zip|MCP|token/g, '')),
      ).toBeNull();
    }
    expect(await command('/project', 'run tickt')).toBe('没有模板“tickt”。你是指 ticket 吗？');
    await slack.openHome('wen');
    expect(textOf({ blocks: slack.home('wen').blocks })).toMatch(/^在频道中[\s\S]*模板[\s\S]*技能/);
  });

  test('gets forms, their errors and the run that they start in Chinese', async () => {
    await command('/project', 'run ticket');
    const form = slack.modal('wen');
    expect([form.submit.text, form.close.text]).toEqual(['启动', '关闭']);
    const { errors } = await slack.submit({ user: 'wen', values: { size: '9' } });
    expect(errors).toEqual({ size: 'size 必须是整数，不大于 5。' });
    const run = await bot.command('/project run ticket size=1', { user: 'wen' });
    expect(await shown(run, 'prompt')).toContain('请确认后我再继续');
  });

  test('still gets English for a request in English', async () => {
    const { run } = await ask('write an entry about 销售', 'probe_write', {}, { user: 'wen' });
    expect(await shown(run, 'prompt')).toContain('please confirm before I go on');
  });
});
