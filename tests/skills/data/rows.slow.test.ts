import { attach, attachFile, startTestBot } from 'skillhand/testing';
import { expect, onTestFinished, test } from 'vitest';
import { skillSource, userFolder } from '../../support/skill-folder.ts';

const ROWS = [
  { team: 'Ops', hours: 3 },
  { team: 'Sales', hours: 5 },
  { team: 'Ops', hours: 4 },
];
const TOTALS = [
  { team: 'Ops', hours: 7 },
  { team: 'Sales', hours: 5 },
];

const FILES = {
  'skillhand.yaml': 'skills: [data.*, team.*]',
  'skills/team/hours/skill.ts': skillSource(`
    description: 'Lists the hours of each team.',
    input: z.object({ none: z.boolean().default(false) }),
    output: z.object({ rows: z.array(z.object({ team: z.string(), hours: z.number() })) }),
    run: ({ none }) => ({ message: 'Found.', data: { rows: none ? [] : ${JSON.stringify(ROWS)} } }),`),
  'skills/team/echo/skill.ts': skillSource(
    `input: z.object({ sheet: table('Any table.') }),
    output: z.object({ name: z.string(), text: z.string() }),
    run: async ({ sheet }, call) => ({ message: 'Read.', data: { name: sheet.name, text: await call.readText(sheet) } }),`,
    "import { table } from 'skillhand/skill';",
  ),
  'templates/hours_chart.yaml': `
template: hours_chart
description: Charts the hours.
steps:
  - { name: hours, skill: team.hours }
  - { name: most, skill: data.data_query, input: { tables: ["{{ steps.hours.output.rows }}"], sql: FROM t1 } }
  - { name: chart, needs: [most], skill: data.data_chart, input: { table: "{{ steps.hours.output.rows }}" } }
`,
};

async function start(model?: object[]) {
  const bot = await startTestBot({ dir: userFolder(FILES).dir, model });
  onTestFinished(bot.close);
  return bot;
}

test("a template charts an earlier step's rows, and a team's own skill gets rows or a file alike", async () => {
  const bot = await start();
  expect((await bot.run('hours_chart')).output).toMatchObject({ values: TOTALS });
  expect((await bot.run('team.echo', { sheet: ROWS })).output).toEqual({
    name: 'rows.json',
    text: JSON.stringify(ROWS),
  });
  expect((await bot.run('team.echo', { sheet: attach('a.csv', 'n') })).output).toEqual({ name: 'a.csv', text: 'n' });
});

test('the model passes rows by reference, written out, or as JSON text', async () => {
  const call = (skill: string, input = {}) => ({ calls: [{ skill, input }] });
  const sql = 'SELECT team, sum(hours) AS hours FROM t1 GROUP BY 1 ORDER BY 1';
  const done = { text: 'Done.' };
  const bot = await start([
    ...[call('team.hours'), call('data.data_chart', { table: '{{ steps.hours.output.rows }}' }), done],
    ...[call('data.data_query', { tables: ROWS, sql }), done],
    ...[call('data.data_chart', { table: JSON.stringify(ROWS) }), done],
    ...[call('team.hours', { none: true }), call('data.data_chart', { table: '{{ steps.hours.output.rows }}' }), done],
  ]);
  expect((await bot.chat('chart the hours of each team')).output).toMatchObject({ values: TOTALS });
  expect((await bot.chat('run a sql query on these rows')).output).toMatchObject({ preview: TOTALS });
  expect((await bot.chat('chart these rows')).output).toMatchObject({ values: TOTALS });

  const files = [attach('other.csv', 'team,hours\nLegal,1\n')];
  const { steps } = await bot.chat('chart the hours of each team', { files });
  expect(JSON.stringify(steps)).toContain('nothing in rows.json');
});

test("in a thread, data_stats's figures come before its long column of values", async () => {
  const bot = await start();
  const { id } = await bot.chat('summarise this csv', { files: [attachFile('samples/sales.csv')] });
  const cells = JSON.stringify(await bot.message(id, 'answer')).match(/(?<="raw_text","text":")[^"]+/g);
  expect(cells?.slice(0, 9)).toEqual(['name', 'type', 'missing', 'sum', 'mean', 'median', 'min', 'max', 'values']);
});
