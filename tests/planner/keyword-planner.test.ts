import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  after,
  briefOf,
  fileNamed,
  JOIN,
  plannerOf,
  resultOf,
  scripted,
  shortlistOf,
  TOOLS,
  turnOf,
} from './fixtures.ts';

const plan = plannerOf(undefined);
const [sales, costs, logo] = ['sales.csv', 'costs.csv', 'logo.png'].map(fileNamed);
const noFit = shortlistOf(['data.data_chart'], false);
const inputsOf = async (text, more) => (await plan(briefOf(text, more))).nominations.map(({ input }) => input);

test('a pattern, pairs and an attachment make a whole call, and the note says that no model was used', async () => {
  const round = await plan(briefOf('Please chart revenue by region kind=Pie title=“Q1 sales”', { files: [sales] }));
  expect(round).toMatchObject({ by: 'keywords', final: true, nominations: [{ tool: 'data.data_chart', askFor: [] }] });
  expect(round.nominations[0].input).toEqual({
    table: sales,
    x: 'region',
    y: 'revenue',
    kind: 'pie',
    title: 'Q1 sales',
  });
  expect(round.note).toBe('No model was used, because none is set up.');
});

test.each([
  ['an unused file', 'chart revenue by region', [sales, logo], 'Not used: logo.png.'],
  ['a file that is not the named one', 'data_stats of costs.csv', [sales, costs], 'Not used: sales.csv.'],
  ['a word beside a name', 'data_stats by quarter', [sales], 'Not understood: “by quarter”'],
  ['an unknown name', 'data_stats colour=red', [sales], 'Not understood: “colour=red”'],
  ['the top of the shortlist', 'look it over', [sales], 'It is only the nearest skill.'],
  ['an open group with a second clause', 'chart revenue by region, then mail it', [sales], 'is meant as x.'],
])('%s is asked about', async (_, text, files, doubt) => {
  const round = await plan(briefOf(text, { files }));
  expect(round).toMatchObject({ nominations: [], final: false, question: expect.stringContaining(doubt) });
});

test('whatever a pattern passes over, by a wildcard, a lookahead or a missing anchor, is reported as unread', async () => {
  const patterns = ['^wind.* up', '^(?=.*wind)(?=.* up)', 'wind|up', String.raw`^wind (?:\S+ )?up`];
  const word = fc.stringMatching(/^(?:x[a-z]{3,8}|[0-9]{1,4}|[甲乙丙丁]{1,3}|[%$>])$/);
  const property = fc.asyncProperty(fc.constantFrom(...patterns), word, async (pattern, extra) => {
    const tools = new Map([['toy.clock', { ...TOOLS[4], id: 'toy.clock', patterns: [pattern] }]]);
    const round = await plan(briefOf(`wind ${extra} up`, { tools }));
    expect(round.nominations).toEqual([]);
    expect(round.reading.unread.join(' ')).toContain(extra);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a skill can be named, but only a permitted one', async () => {
  expect(await inputsOf('run `slack.notify` text=hi', { shortlist: noFit })).toEqual([{ text: 'hi' }]);
  expect(await inputsOf('run admin.wipe', { shortlist: noFit })).toEqual([]);
});

test("a skill's name inside what a pattern captures does not select it", async () => {
  expect(await inputsOf('announce data_stats is back')).toEqual([{ text: 'data_stats is back' }]);
});

test('a pair inside captured text stays there', async () => {
  expect(await inputsOf('announce status=500 is gone')).toEqual([{ text: 'status=500 is gone' }]);
  expect(await inputsOf('announce count=5 is wrong')).toEqual([{ text: 'count=5 is wrong' }]);
});

test('missing, invalid and sensitive parameters go to a form', async () => {
  const chart = await plan(briefOf('data_chart kind=donut'));
  expect(chart.nominations[0].askFor).toEqual(['table', 'x', 'kind']);
  const login = await plan(briefOf('db.login user=ann password=SECRET'));
  expect(login.nominations[0].askFor).toEqual(['password']);
  expect(JSON.stringify(login)).not.toContain('SECRET');
});

test('several files make a step each', async () => {
  expect(await inputsOf('data_stats', { files: [sales, costs] })).toEqual([{ table: sales }, { table: costs }]);
});

test('two files take the order in which the request names them', async () => {
  const tools = new Map([[JOIN.id, JOIN]]);
  const files = [fileNamed('q1 (old).csv'), sales];
  expect(await inputsOf('data.join sales.csv with q1 (old).csv', { tools, files })).toEqual([
    { left: sales, right: files[0] },
  ]);
});

test("with no attachment the thread's latest suitable file is used, but never in place of an attachment", async () => {
  const history = [sales, costs, logo].map((file) => turnOf('look', { files: [file] }));
  expect(await inputsOf('data_stats', { history })).toEqual([{ table: costs }]);
  expect(await inputsOf('data_stats of sales.csv', { history })).toEqual([{ table: sales }]);
  const odd = fileNamed('export.txt');
  const { nominations, reading } = await plan(briefOf('data_stats', { history, files: [odd] }));
  expect(nominations).toEqual([]);
  expect(reading).toMatchObject({ doubts: ['Not used: export.txt.'], nominations: [{ askFor: ['table'] }] });
});

test('a short follow-up with pairs repeats the previous call with those changes', async () => {
  const input = { table: sales, x: 'region', kind: 'bar' };
  const history = [turnOf('chart', { results: [resultOf('data.data_chart', { input })] })];
  expect(await inputsOf('same but kind=pie', { history })).toEqual([{ ...input, kind: 'pie' }]);
  expect(await inputsOf('kind=pie', { history, files: [costs] })).toEqual([{ ...input, table: costs, kind: 'pie' }]);
  expect(await inputsOf('thanks', { history, shortlist: noFit })).toEqual([]);
});

test("a follow-up does not reuse a destination from someone else's request", async () => {
  const notify = { ...TOOLS[2], destinations: ['text'] };
  const results = [resultOf(notify.id, { input: { text: 'elsewhere' } })];
  const more = (own) => ({
    tools: new Map([[notify.id, notify]]),
    history: [turnOf('x', { own, results })],
    shortlist: noFit,
  });
  expect(await inputsOf('count=2', more(true))).toEqual([{ text: 'elsewhere', count: 2 }]);
  expect(await inputsOf('count=2', more(false))).toEqual([]);
});

test("someone else's file, or the bot's own, is offered and not taken", async () => {
  const theirs = turnOf('look', { own: false, files: [sales] });
  const made = turnOf('export', { results: [resultOf('slack.notify', { output: { file: sales } })] });
  for (const turn of [theirs, made]) {
    expect((await plan(briefOf('data_stats', { history: [turn] }))).question).toContain('You did not attach or name');
    expect(await inputsOf('data_stats sales.csv', { history: [turn] })).toEqual([{ table: sales }]);
    const history = [turnOf('look', { files: [costs] }), turn];
    expect(await inputsOf('data_stats', { history })).toEqual([{ table: costs }]);
  }
});

test('a reading runs on a yes or a correction, and on no other reply', async () => {
  const brief = briefOf('chart revenue by region and mail it', { files: [sales] });
  const asked = await plan(brief);
  const replied = async (text) =>
    (await plan({ ...after(brief, asked), replies: { 0: { text, files: [] } } })).nominations.map(({ input }) => input);
  expect(await replied('Yes.')).toMatchObject([{ table: sales, x: 'region and mail it' }]);
  expect(await replied('x=region')).toMatchObject([{ table: sales, x: 'region', y: 'revenue' }]);
  expect(await replied('chart units by product')).toMatchObject([{ table: sales, x: 'product', y: 'units' }]);
  for (const other of ['yes, but for Q3', "don't run it", '不要', 'let me check', 'x=region for Q3']) {
    expect(await replied(other)).toEqual([]);
  }
});

test('no fit fails the run, and names the nearest skills', async () => {
  const round = await plan(briefOf('book a flight', { shortlist: noFit }));
  expect(round.failure).toMatch(/no skill for that.*needs a model[\s\S]*data.data_chart: Draws a chart\.$/);
});

test('an unreachable model falls back to keywords, and fails the run only if they do not fit', async () => {
  const down = await scripted(() => ({ fault: 'drop' }));
  const round = await down.plan(briefOf('data_stats', { files: [sales] }));
  expect(round).toMatchObject({ by: 'keywords', nominations: [{ tool: 'data.data_stats' }] });
  expect(round.note).toMatch(/No model was used.*could not be reached/);
  expect((await down.plan(briefOf('book a flight', { shortlist: noFit }))).failure).toMatch(/could not be reached/);
});
