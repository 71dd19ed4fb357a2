import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createRouter } from '../../../bot/planner/router/create-router.ts';
import { evalCommand } from '../../../bot/workbench/eval/eval-command.ts';
import { scripted, TOOLS } from '../../planner/fixtures.ts';

const CHART = { text: 'draw a chart', files: ['a.csv'], params: { x: ['Region'], title: [null], table: ['a.csv'] } };
const NOTIFY = { text: 'notify them with a message', skills: ['slack.notify'] };
const FLIGHT = { text: 'book flights', skills: [] };

function project() {
  const folder = mkdtempSync(join(tmpdir(), 'eval-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const write = (name, ...lines) => {
    writeFileSync(join(folder, name), lines.map((line) => JSON.stringify(line)).join('\n'));
    return join(folder, name);
  };
  write('evals.jsonl', CHART);
  const queries = write('queries.jsonl', NOTIFY, FLIGHT);
  async function run(options, { tools = TOOLS, model = undefined } = {}) {
    let text = '';
    const ownSkills = async () => ({ tools, folders: { 'data.data_chart': folder } });
    const print = (it) => {
      text += it;
    };
    const status = await evalCommand(
      { queries, ...options },
      { ownSkills, routerFor: (it) => createRouter(it), model, print },
    );
    return { status, text, card: options.json && JSON.parse(text) };
  }
  return { run, write, baseline: join(folder, 'baseline.json') };
}

test("a skill's own cases and a labelled file are scored together", async () => {
  const { status, card } = await project().run({ json: true });
  expect(status).toBe(0);
  expect(card.measures).toMatchObject({
    recall_at_1: { percent: 100, cases: 2 },
    out_of_scope_recognised: { percent: 100, cases: 1 },
  });
});

test('a catalog replaces the own skills, and a sample is the same in any order', async () => {
  const { run, write } = project();
  const catalog = write('skills.json', [{ name: 'slack.notify', description: 'Sends a message.' }]);
  const sampled = async (...lines) =>
    (await run({ catalog, queries: write('q.jsonl', ...lines), sample: 1, json: true })).card.cases;
  expect(await sampled(NOTIFY, FLIGHT)).toHaveLength(1);
  expect(await sampled(NOTIFY, FLIGHT)).toEqual(await sampled(FLIGHT, NOTIFY));
});

test('with a model, choice, validity and arguments are scored', async () => {
  const chart = (input) => ({ calls: [{ skill: 'data_chart', input }] });
  const { model } = await scripted([chart({}), chart({ x: 'region' }), { text: 'No.' }, { text: 'No.' }]);
  expect((await project().run({ json: true }, { model })).card.measures).toMatchObject({
    right_skill: { percent: 66.7, cases: 3 },
    valid_at_first: { percent: 0, cases: 1 },
    valid_after_correction: { percent: 100 },
    right_arguments: { percent: 100 },
  });
});

test('a model that is down stops the run instead of being scored', async () => {
  const { model } = await scripted(() => ({ status: 401 }));
  await expect(project().run({}, { model })).rejects.toThrow(/OPENAI_API_KEY/);
});

test('a new skill that takes requests from another fails, and does not overwrite the baseline', async () => {
  const { run, baseline } = project();
  await run({ saveBaseline: baseline });
  const saved = readFileSync(baseline, 'utf8');
  const tools = [
    ...TOOLS,
    { ...TOOLS[0], id: 'draw.draw_chart', description: 'Draw a chart.', keywords: ['draw a chart'] },
  ];
  const { status, text } = await run({ baseline, saveBaseline: baseline }, { tools });
  expect(status).toBe(1);
  expect(text).toContain('Regression: recall_at_1 fell from 100% to 50%\n  "draw a chart"');
  expect(readFileSync(baseline, 'utf8')).toBe(saved);
  expect((await run({ baseline, tolerance: 50 }, { tools })).status).toBe(0);
});

test('a new case that fails is no regression', async () => {
  const { run, write, baseline } = project();
  await run({ saveBaseline: baseline });
  const queries = write('more.jsonl', NOTIFY, { text: 'draw a pie chart', skills: ['db.login'] });
  expect((await run({ baseline, queries })).status).toBe(0);
});

test('a regression is seen in one of two cases that share their text', async () => {
  const { run, write, baseline } = project();
  await run({ saveBaseline: baseline, queries: write('twins.jsonl', NOTIFY, NOTIFY) });
  const queries = write('twins.jsonl', { ...NOTIFY, skills: ['db.login'] }, NOTIFY);
  expect((await run({ baseline, queries })).status).toBe(1);
});

test('with a model, a skill whose schema is not valid is named before any request is paid for', async () => {
  const { model, requests } = await scripted(() => ({ text: 'No.' }));
  const tools = [...TOOLS, { ...TOOLS[0], id: 'math.round', input: { properties: { n: { type: 'float' } } } }];
  await expect(project().run({}, { tools, model })).rejects.toThrow(/math\.round are not valid JSON Schema/);
  expect(requests).toEqual([]);
});

test('a wrong label, a missing baseline or a bad sample is a usage error that names it', async () => {
  const { run, write, baseline } = project();
  await expect(run({ queries: write('q.jsonl', { text: 'hi', skills: ['nope'] }) })).rejects.toThrow(
    /q\.jsonl.*no skill nope/,
  );
  await expect(run({ queries: write('q.jsonl', { text: 'hi' }) })).rejects.toThrow(/skills is missing/);
  await expect(run({ baseline })).rejects.toThrow(/--save-baseline/);
  await expect(run({ sample: Number.NaN })).rejects.toThrow(/--sample/);
});
