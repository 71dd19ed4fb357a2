import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { root } from '../support/cli.ts';
import { contractPdf } from '../support/contract.ts';

let turns = [];
const bot = await sharedProbeBot({
  config: { skills: ['docs.*', 'data.*'], instructions: '部门群是 C0OPS。' },
  env: { SKILLHAND_CACHE_DIR: join(root, 'node_modules/.cache/skillhand-tests') },
  model: (request) => turns.shift()(request),
});
const { slack } = bot;

/** Like a server that constrains its output, it calls only what is on offer. */
function callsFrom({ tools }, ...calls: [string, object][]) {
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(calls.map(([name]) => name)));
  return { calls: calls.map(([skill, input]) => ({ skill, input })) };
}

test('"what is our notice period?" is answered from page 18 of a 20-page PDF, in two model calls', async () => {
  turns = [
    (request) => callsFrom(request, ['docs_document_read', { document: 'agreement.pdf' }]),
    ({ results }) => ({ text: /\d+ days of written notice/.exec(results[0])[0] }),
  ];
  const { run } = await bot.ask('what is our notice period?', { files: [await contractPdf()] });
  expect(await bot.outcome(run)).toMatchObject({ status: 'completed', reply: '75 days of written notice' });
});

test('"把上个月的销售数据做成图表，发到部门群" takes a colleague’s file to the channel that the instructions name', async () => {
  const content = '日期,地区,销售额\n2026-11-15,华东,900\n2026-12-03,华东,120\n2026-12-09,华北,80\n';
  const { ts: threadTs } = await slack.say({
    user: 'approver',
    text: '最新数据',
    files: [{ name: '销售.csv', content }],
  });
  turns = [
    (request) => {
      const [system, thread] = request.messages.map(({ text }) => text);
      const chart = { table: /[^"\\]+\.csv/.exec(thread)[0], x: '地区', y: '销售额', filter: '日期>=2026-12-01' };
      const post = {
        to: /部门群是 (\w+)/.exec(system)[1],
        text: '上月销售',
        files: '{{ steps.data_chart.output.chart }}',
      };
      return callsFrom(request, ['data_data_chart', chart], ['slack_send_notification', post]);
    },
    () => ({ text: '已发到 C0OPS。' }),
  ];
  const { run } = await bot.ask('把上个月的销售数据做成图表，发到部门群', { threadTs });
  await slack.click({ message: await bot.message(run, 'prompt'), actionId: 'approve' });
  const { status, steps } = await bot.outcome(run);
  expect([status, JSON.stringify(steps.data_chart.output.values)]).toEqual([
    'completed',
    expect.stringMatching(/华东.*120.*华北.*80/),
  ]);
  expect(slack.messages('ops').map(textOf).join()).toMatch(/上月销售[\s\S]*\.png/);
  expect(textOf(await bot.message(run, 'answer'))).toContain('已发到 #ops');
});
