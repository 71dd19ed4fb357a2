import { expect, test } from 'vitest';
import { createPlanner } from '../../bot/planner/create-planner.ts';
import { after, briefOf, fileNamed, JOIN, resultOf, scripted, shortlistOf, TOOLS, turnOf } from './fixtures.ts';

const plan = createPlanner(undefined);
const [sales, costs, logo] = ['sales.csv', 'costs.csv', 'logo.png'].map(fileNamed);
const noFit = shortlistOf(['data.data_chart'], false);
const inputsOf = async (text, more) => (await plan(briefOf(text, more))).nominations.map(({ input }) => input);

test('a pattern, pairs and an attachment make a whole call, and the note says that no model was used', async () => {
  const round = await plan(briefOf('Chart revenue by region kind=Pie title=“Q1 sales”', { files: [sales, logo] }));
  expect(round).toMatchObject({ by: 'keywords', final: true, nominations: [{ tool: 'data.data_chart', askFor: [] }] });
  expect(round.nominations[0].input).toEqual({
    table: sales,
    x: 'region',
    y: 'revenue',
    kind: 'pie',
    title: 'Q1 sales',
  });
  expect(round.note).toBe('No model was used, because none is set up. Not used: logo.png.');
});

test('a skill that only topped the shortlist says that it ran on its defaults, and names its options', async () => {
  const more = { files: [sales], shortlist: shortlistOf(['data.data_chart']) };
  expect((await plan(briefOf('draw the shares', more))).note).toMatch(/its defaults.*name=value: y, title, kind\./);
  expect((await plan(briefOf('draw the shares x=region', more))).note).not.toContain('defaults');
});

test('a skill can be named, but only a permitted one', async () => {
  expect(await inputsOf('run `slack.notify` text=hi', { shortlist: noFit })).toEqual([{ text: 'hi' }]);
  expect(await inputsOf('run admin.wipe', { shortlist: noFit })).toEqual([]);
});

test("a skill's name inside what a pattern captures does not select it", async () => {
  expect(await inputsOf('announce data_stats is back')).toEqual([{ text: 'data_stats is back' }]);
});

test('a pair inside captured text stays there, and any other unknown name stops the call', async () => {
  expect(await inputsOf('announce status=500 is gone')).toEqual([{ text: 'status=500 is gone' }]);
  const round = await plan(briefOf('stats colour=red', { files: [sales] }));
  expect(round).toMatchObject({ nominations: [], failure: expect.stringMatching(/no parameter colour.*table/) });
});

test('missing, invalid and sensitive parameters go to a form', async () => {
  const chart = await plan(briefOf('data_chart kind=donut'));
  expect(chart.nominations[0].askFor).toEqual(['table', 'x', 'kind']);
  expect(chart.note).toContain('kind must be one of bar, pie');
  const login = await plan(briefOf('db.login user=ann password=SECRET'));
  expect(login.nominations[0].askFor).toEqual(['password']);
  expect(JSON.stringify(login)).not.toContain('SECRET');
});

test('several files make a step each, unless the request names one', async () => {
  expect(await inputsOf('stats', { files: [sales, costs] })).toEqual([{ table: sales }, { table: costs }]);
  expect(await inputsOf('stats of costs.csv', { files: [sales, costs] })).toEqual([{ table: costs }]);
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
  expect(await inputsOf('stats', { history })).toEqual([{ table: costs }]);
  expect(await inputsOf('stats of sales.csv', { history })).toEqual([{ table: sales }]);
  const odd = fileNamed('export.txt');
  expect(await inputsOf('stats', { history, files: [odd] })).toEqual([{ table: odd }]);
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

test('two close skills with different effects lead to a question, which a number or a name answers', async () => {
  const brief = briefOf('do it text=hi', { shortlist: shortlistOf(['data.data_stats', 'slack.notify'], true, 0.01) });
  const asked = await plan(brief);
  expect(asked).toMatchObject({
    final: false,
    nominations: [],
    question: expect.stringContaining('2. `slack.notify`'),
  });
  const picked = async (text) => {
    const round = await plan({ ...after(brief, asked), replies: { 0: { text, files: [] } } });
    expect(round.final).toBe(true);
    return round.nominations[0]?.tool;
  };
  expect(await picked('2')).toBe('slack.notify');
  expect(await picked('notify please')).toBe('slack.notify');
  for (const refusal of ["don't notify", 'anything but notify', '不要2', '取消2']) {
    expect(await picked(refusal)).toBeUndefined();
  }
});

test('no fit is an answer that names the nearest skills', async () => {
  const round = await plan(briefOf('book a flight', { shortlist: noFit }));
  expect(round.answer).toMatch(/no skill for that.*\n- `data.data_chart`: Draws a chart\.$/);
  expect(round.failure).toBeUndefined();
});

test('an unreachable model falls back to keywords, and fails the run only if they do not fit', async () => {
  const down = await scripted(() => ({ fault: 'drop' }));
  const round = await down.plan(briefOf('stats', { files: [sales] }));
  expect(round).toMatchObject({ by: 'keywords', nominations: [{ tool: 'data.data_stats' }] });
  expect(round.note).toMatch(/No model was used.*could not be reached/);
  expect((await down.plan(briefOf('book a flight', { shortlist: noFit }))).failure).toMatch(/could not be reached/);
});
