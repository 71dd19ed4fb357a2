/** Four everyday requests, typed into the playground. The model is scripted, and takes its values from its prompt. */
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, expect, test } from 'vitest';
import { readSettings } from '../../bot/homes/local/settings.ts';
import { dev } from '../../bot/workbench/dev.ts';
import { startScriptedModel } from '../../bot/workbench/testing/index.ts';
import { dropFile, launchBrowser, openPage, screenshot } from '../support/browser.ts';
import { root } from '../support/cli.ts';
import { contractPdf } from '../support/contract.ts';
import { probeFolder } from '../support/probes.ts';

let turns = [];
const model = await startScriptedModel((request) =>
  turns.shift()({ ...request, sent: request.messages.map(({ text }) => text).join('\n') }),
);
const folder = probeFolder({ config: { skills: ['docs.*', 'data.*'], instructions: '部门群是 C0OPS。' } });
const { slack, url, close } = await dev({
  log: pino({ level: 'silent' }),
  settings: readSettings({
    ...folder.env,
    PATH: process.env.PATH,
    PORT: '0',
    SKILLHAND_DIR: folder.dir,
    SKILLHAND_DATA_DIR: join(folder.dir, 'data'),
    SKILLHAND_CACHE_DIR: join(root, 'node_modules/.cache/skillhand-tests'),
    SKILLHAND_EMBEDDINGS: 'off',
    SKILLHAND_MODEL: 'scripted',
    OPENAI_BASE_URL: model.url,
  }),
});
const browser = await launchBrowser();
afterAll(() => Promise.all([browser.close(), model.close(), close().then(folder.remove)]));

const calls = (...list: [string, object][]) => ({ calls: list.map(([skill, input]) => ({ skill, input })) });

async function openPlayground() {
  const page = await openPage(browser, url);
  const thread = page.getByRole('region', { name: 'Thread' });
  async function send(text: string, box = page.getByRole('textbox').first()) {
    await box.fill(text);
    await page.keyboard.press('Enter');
  }
  async function replyUnder(author: string, text: string) {
    const message = page.getByRole('article', { name: `Message from ${author}` }).last();
    await message.hover();
    await message.getByRole('button', { name: 'Open thread' }).click();
    await send(`@skillhand ${text}`, page.getByRole('textbox', { name: 'Reply in thread' }));
  }
  const press = (name: string) => thread.getByRole('button', { name, exact: true }).click();
  return { page, thread, send, replyUnder, press };
}

test('a ticket is filed for an alert and its replies, and assigned to the asker', async () => {
  const { ts: threadTs } = await slack.say({ user: 'monitor', attachments: [{ title: 'FIRING: checkout' }] });
  for (const user of ['approver', 'admin', 'guest']) await slack.say({ user, text: `${user} sees it too`, threadTs });
  turns = [
    ({ sent }) => {
      const title = `${/FIRING: \w+/.exec(sent)[0]}, seen by ${sent.match(/sees it too/g).length}`;
      return calls(['probe_write', { title, assignee: /"email":"(.*?)"/.exec(sent)[1] }]);
    },
    () => ({ text: 'It is filed.' }),
  ];
  const { page, thread, replyUnder, press } = await openPlayground();
  await page.getByText('FIRING: checkout').waitFor();
  await replyUnder('Monitor', 'file a ticket for this and assign it to me');
  await press('Approve');
  await thread.getByText('It is filed.').waitFor();
  expect(folder.ledger()[0].input).toEqual({ title: 'FIRING: checkout, seen by 3', assignee: 'member@example.com' });
});

test('the notice period is found in a PDF of 20 pages', async () => {
  const { name, content } = await contractPdf();
  turns = [
    () => calls(['docs_document_read', { document: name }]),
    ({ results }) => ({ text: `It is ${/\d+ days of written notice/.exec(results[0])[0]}.` }),
  ];
  const { page, thread, send } = await openPlayground();
  await dropFile(page.getByRole('region', { name: '#general' }), name, content);
  await send('what is our notice period?');
  await thread.getByText('It is 75 days of written notice.').waitFor();
});

test("a colleague's file is charted and sent on, with Chinese buttons", async () => {
  const content = '日期,地区,销售额\n2026-11-15,华东,900\n2026-12-03,华东,120\n2026-12-09,华北,80\n';
  await slack.say({ user: 'approver', text: '最新数据', files: [{ name: '销售.csv', content }] });
  turns = [
    ({ sent }) =>
      calls(
        ['data_data_chart', { table: /销\S+?\.csv/.exec(sent)[0], x: '地区', y: '销售额', filter: '日期>=2026-12-01' }],
        [
          'slack_send_notification',
          { to: /部门群是 (\w+)/.exec(sent)[1], text: '上月销售', files: '{{ steps.data_chart.output.chart }}' },
        ],
      ),
    () => ({ text: '已发到 C0OPS。' }),
  ];
  const { page, thread, replyUnder, press } = await openPlayground();
  await replyUnder('Approver', '把上个月的销售数据做成图表，发到部门群');
  await press('批准');
  await thread.getByText('已发到 #ops').waitFor();
  await screenshot(page, 'chinese');
  expect(slack.messages('ops').flatMap(({ files = [] }) => files)).toHaveLength(1);
});

test('what a person asks it to remember is there for a later direct message', async () => {
  turns = [
    () => calls(['memory_remember', { text: 'I am on Billing' }]),
    () => ({ text: 'I will.' }),
    ({ messages }) => ({ text: `You are ${/on Billing/.exec(messages[0].text)}.` }),
  ];
  const { page, thread, send, press } = await openPlayground();
  await send('remember that I am on Billing');
  await press('Approve');
  await thread.getByText('I will.').waitFor();
  await page.getByRole('button', { name: 'Direct message' }).click();
  await send('which team am I on?');
  await thread.getByText('You are on Billing.').waitFor();
});
