import { describe, expect, test } from 'vitest';
import { listRuns } from '../../bot/engine/record/list-runs.ts';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

const bot = await sharedProbeBot({
  templates: {
    survey: `
keywords: [survey]
parameters:
  - { name: title, type: string, required: true }
  - { name: size, type: integer, default: 3, max: 9 }
  - { name: region, type: string, enum: [east, west], default: east }
  - { name: sheet, type: file, required: true }
steps: [{ name: echo, skill: probe.read, input: { title: "{{ title }}", size: "{{ size }}", sheet: "{{ sheet.name }}" } }]`,
    note: `
parameters: [{ name: title, type: string, required: true }, { name: host, type: string }, { name: flag, type: string }]
steps: [{ name: echo, skill: probe.read, input: { title: "{{ title }}", host: "{{ host }}", flag: "{{ flag }}" } }]`,
    broken: 'steps: [{ name: a, skill: probe.nothing }]',
  },
});
const { slack } = bot;
const sheet = { name: 'sheet.csv', content: 'a\n1\n' };
const reply = async (line: string, place = {}) => {
  const [command, ...words] = line.split(' ');
  return textOf((await slack.command({ command, text: words.join(' '), ...place })).body);
};
const runCount = async () => (await listRuns(bot.local.engine, {}, 100)).length;

describe('/project', () => {
  test('lists the templates, and a broken one takes no other down', async () => {
    expect(await reply('/project')).toMatch(/note[\s\S]*survey/);
    expect(await reply('/project run broken')).toMatch(/broken at line 3.*probe\.nothing/);
  });

  test('reads curly quotes, links and dashes as they were meant, and braces as text', async () => {
    const run = await bot.command('/project run note title=“it’s {{ run.id }} & more” host=example.org flag=—force');
    expect((await bot.finished(run)).steps.echo?.input).toEqual({
      title: 'it’s {{ run.id }} & more',
      host: 'example.org',
      flag: '--force',
    });
  });

  test('names a wrong template, parameter or command with the fix, and starts nothing', async () => {
    const before = await runCount();
    expect(await reply('/project run survy')).toContain('Did you mean survey?');
    expect(await reply('/project run survey size=many')).toMatch(/size.*(integer|whole number)/);
    expect(await reply('/project run survey region=north')).toMatch(/region.*east.*west/);
    expect(await reply('/project run note title=a colour=red')).toMatch(/no parameter "colour".*title, host, flag/);
    expect(await reply('/project run note title=two words')).toContain('quotes');
    expect(await reply('/project launch')).toMatch(/no command "launch"[\s\S]*\/project run/);
    await bot.local.driver.idle();
    expect(await runCount()).toBe(before);
  });

  test('opens a form for what is missing, files included, and keeps it open on a wrong value', async () => {
    await slack.command({ command: '/project', text: 'run survey title=Autumn' });
    const view = slack.modal();
    expect(JSON.stringify(view)).toContain('"initial_value":"Autumn"');
    expect((await slack.submit({ view, values: { size: '500', sheet: [sheet] } })).body).toMatchObject({
      errors: { size: expect.any(String) },
    });
    await slack.submit({ view, values: { size: '5', sheet: [sheet] } });
    expect((await bot.finished(runIdOf(view.id))).steps.echo?.input).toEqual({
      title: 'Autumn',
      size: 5,
      sheet: 'sheet.csv',
    });
  });

  test('shows a run in its own channel, and elsewhere only privately to its requester or an admin', async () => {
    const run = await bot.command('/project run note title=hush', { user: 'approver', channel: 'leadership' });
    await bot.finished(run);
    expect(await reply(`/project status ${run}`, { user: 'approver' })).toMatch(/Completed[\s\S]*echo/);
    expect(await reply(`/project status ${run}`, { user: 'admin' })).toContain('Completed');
    expect(await reply(`/project status ${run}`)).toBe(`There is no run ${run} here.`);
    expect(await reply('/project list')).not.toContain(run);
    expect(await reply('/project list', { user: 'admin', channel: 'leadership' })).toContain(run);
    const { ts } = await slack.say({ user: 'approver', text: `@skillhand status ${run}` });
    expect(slack.thread('general', ts).map(textOf)).toEqual([`There is no run ${run} here.`]);
  });
});

describe('a mention', () => {
  test('takes the same words, with its files', async () => {
    const { run } = await bot.ask('run survey title=Spring', { files: [sheet] });
    expect((await bot.finished(run)).steps.echo?.input).toMatchObject({ title: 'Spring', sheet: 'sheet.csv' });
  });

  test('offers the form by a button, since a message cannot open one', async () => {
    const { ts } = await bot.ask('/project run note');
    const [message, ...more] = slack.thread('general', ts);
    expect(more).toEqual([]);
    await slack.click({ message, label: 'Open the form' });
    const view = slack.modal();
    await slack.submit({ view, values: { title: 'Late' } });
    expect((await bot.message(runIdOf(view.id), 'answer')).thread_ts).toBe(ts);
  });

  test('in plain words can start a template, which then asks for what it lacks', async () => {
    const { run } = await bot.ask('please do the survey', { files: [sheet] });
    await bot.press(run, 'Open the form');
    await slack.submit({ view: slack.modal(), values: { title: 'Winter' } });
    expect(await bot.finished(run)).toMatchObject({
      template: 'survey',
      steps: { echo: { input: { title: 'Winter', sheet: 'sheet.csv' } } },
    });
  });

  test('can answer a run’s question with resume, as the CLI can', async () => {
    const { run } = await bot.ask('please do the survey', { files: [sheet] });
    await bot.local.driver.idle();
    await reply(`/project resume ${run} title=Summer`);
    expect((await bot.finished(run)).steps.echo?.input).toMatchObject({ title: 'Summer' });
  });

  test('that only begins like a command is a request', async () => {
    const { run } = await bot.ask('status of the gauge');
    await bot.press(run, 'Run it');
    expect(bot.calls((await bot.finished(run)).id)).toHaveLength(1);
  });
});

describe('/skill', () => {
  test('lists and shows only what the person may use', async () => {
    expect(await reply('/skill list')).toContain('probe.read');
    expect(await reply('/skill list')).not.toContain('payroll');
    expect(await reply('/skill show probe.page')).toMatch(/cannot be undone[\s\S]*team/);
    expect(await reply('/skill show probe.payroll')).toContain('needs a grant');
  });

  test('an answer can say why its skill was chosen', async () => {
    const { run } = await bot.ask('read the gauge');
    await slack.click({ message: await bot.message(run, 'answer'), label: 'Why this skill?' });
    expect(textOf(slack.ephemerals('member').at(-1))).toMatch(/keyword matching chose probe\.read[\s\S]*score/);
  });
});
