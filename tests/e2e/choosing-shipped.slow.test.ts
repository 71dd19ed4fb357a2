import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { attach } from 'skillhand/testing';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../../bot/package-root.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { SUGGESTIONS } from '../../bot/workbench/playground/suggestions.ts';
import { callsOf, filesNamed, shippedBot } from '../planner/shipped-bot.ts';

const bot = await shippedBot();
const sales = filesNamed(['sales.csv']);

/** Each request of a thread in turn. Returns the last run. */
async function thread(files, first: string, ...more: string[]) {
  let run = await bot.chat(first, { files });
  for (const text of more) run = await bot.chat(text, { threadTs: run.threadTs });
  return run;
}

describe.each([
  ['no model', async () => bot],
  ['a model that is down', () => shippedBot({ model: () => ({ status: 401 }) })],
])('with %s', async (_, start) => {
  const asked = await start();

  test.each([
    ['chart revenue by region for Q3 in East', 'sales.csv', 'East'],
    ['average revenue in the East only', 'sales.csv', 'East only'],
    ['give it back as xlsx', 'sales.csv', 'needs a model'],
    ['把上个月的销售数据做成图表，发到部门群', 'sales.csv', '发到部门群'],
    ['which three products brought in the most revenue', 'sales.csv', 'needs a model'],
    ['read pages 1 and 3', 'handbook.pdf', 'and 3'],
    ['translate this pdf', 'handbook.pdf', 'translate'],
    ['rotate this photo', 'hills.jpg', 'rotate'],
  ])('"%s" runs nothing, and says why', async (text, file, words) => {
    const { status, steps, reply } = await asked.chat(text, { files: filesNamed([file]) });
    expect(status).toMatch(/waiting|failed/);
    expect(steps).toEqual({});
    expect(reply).toContain(words);
  });
});

test('a follow-up starts from the previous call', async () => {
  const pie = await thread(sales, 'chart revenue by region', 'now only Q3', 'as a pie chart');
  const call = { table: 'sales.csv', x: 'region', y: 'revenue', filter: 'Q3', type: 'pie' };
  expect([pie.status, callsOf(bot, pie)]).toEqual(['completed', [['data_chart', call]]]);
  expect((await thread(sales, 'summarise this csv', 'now only Q3')).output).toMatchObject({ rows: 36 });
  const twice = await thread(sales, 'chart revenue by product', 'only East', 'now only Q3');
  expect([twice.status, twice.reply]).toEqual(['waiting', expect.stringContaining('replaces the earlier filter')]);
  const again = await thread(sales, 'chart units by region', 'chart it by product');
  expect(callsOf(bot, again)).toEqual([['data_chart', { table: 'sales.csv', x: 'product', y: 'units' }]]);
  const east = await thread(sales, 'chart units by region', '只看 East');
  expect(east.output.values.map(({ region }) => region)).toEqual(['East']);
});

test("a second query reads the person's table, and not the first one's result", async () => {
  const run = await thread(sales, 'select region from sales group by 1', 'select count(*) as n from t1');
  expect(run.output.preview).toEqual([{ n: 144 }]);
});

test('"it" may be the result of another skill, so that is asked about', async () => {
  const run = await thread(sales, 'select region from sales group by 1', 'convert it to xlsx');
  expect(run).toMatchObject({ status: 'waiting', steps: {} });
});

test("pictures are resized again from the person's own, with what was asked before", async () => {
  const first = await thread(filesNamed(['hills.jpg']), 'resize this to 100 wide as png');
  const { id } = await bot.chat('too small, make them 1000 wide', { threadTs: first.threadTs });
  await bot.press(id, 'Run it');
  const [{ input }] = Object.values((await bot.finished(id)).steps);
  expect(input).toMatchObject({
    width: 1000,
    enlarge: true,
    format: 'png',
    images: Object.values(first.steps)[0].input.images,
  });
});

test('the images in a zip are compressed, and not the zip', async () => {
  const zip = zipSync({ 'a.jpg': readFileSync(join(packageRoot(), 'samples/photo-hills.jpg')) });
  const run = await thread([attach('photos.zip', Buffer.from(zip))], 'compress the images in this zip');
  expect(callsOf(bot, run)).toEqual([['image_batch_process', { images: ['photos.zip'] }]]);
});

test('removing a document never asks to add one', async () => {
  const run = await bot.chat('remove handbook.md from the knowledge base');
  expect(JSON.stringify([run.steps, run.waiting_for])).not.toContain('add_document');
});

test('a file is found by its name, or as the latest, however many requests ago it came', async () => {
  const table = (name: string, rows: number) => [attach(name, `n\n${'1\n'.repeat(rows)}`)];
  const { threadTs } = await bot.chat('summarise this csv', { files: table('old.csv', 1) });
  await bot.chat('summarise this csv', { threadTs, files: table('new.csv', 2) });
  const waitTen = async () => {
    for (let count = 0; count < 11; count++) await bot.chat('thanks', { threadTs });
  };
  await waitTen();
  expect((await bot.chat('summarise this csv', { threadTs })).output.rows).toBe(2);
  for (let count = 0; count < 11; count++) await bot.chat('data_stats', { threadTs, files: table(`t${count}.csv`, 3) });
  await waitTen();
  expect((await bot.chat('summarise new.csv', { threadTs })).output.rows).toBe(2);
  expect((await bot.chat('summarise old.csv', { threadTs })).output.rows).toBe(1);
  expect((await bot.chat('summarise other.csv', { threadTs })).status).toBe('waiting');
}, 120_000);

// The runbooks need the playground's stand-in skills, so runbooks.slow.test.ts tries their suggestions.
const suggestions = SUGGESTIONS.filter(
  ({ shows }) => !['project.incident', 'project.temporary_access'].includes(shows),
);

test.each(suggestions)('the playground\'s "$text" works', async ({ text, files, shows }) => {
  const uploads = files.map((name) => ({ name, content: readFileSync(join(packageRoot(), 'samples', name)) }));
  const { run, ts } = await bot.ask(text, { files: uploads });
  const reply = await bot.slack.waitFor(() => bot.slack.workspace.messages.find((it) => it.thread_ts === ts));
  if (!shows) return expect(textOf(reply)).toContain('Here is what you can ask for');
  if ((await bot.outcome(run)).waiting_for[0]?.kind === 'approval') await bot.press(run, 'Approve');
  expect((await bot.outcome(run)).status).toBe('completed');
});
