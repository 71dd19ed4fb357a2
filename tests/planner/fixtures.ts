import { onTestFinished } from 'vitest';
import { createPlanner } from '../../bot/planner/create-planner.ts';
import { createModel } from '../../bot/planner/model/create-model.ts';
import type { Brief, Round, Tool } from '../../bot/planner/planner.ts';
import { type Script, startScriptedModel } from '../../bot/workbench/testing/scripted-model.ts';

export const fileOf = (...accept: string[]) => ({
  type: 'object',
  format: 'file',
  'x-accept': accept.length > 0 ? accept : undefined,
});

export const fileNamed = (name: string, index: number | string = 0) => ({
  id: `run.${index}-${Buffer.from(name).toString('hex')}`,
  name,
  size: 1,
  sha256: 'ab',
});

function tool(id, description, properties, required, more = {}): Tool {
  return { id, description, effect: 'none', input: { type: 'object', properties, required }, ...more };
}

const text = { type: 'string' };

export const TOOLS = [
  tool('data.data_stats', 'Summarises a table.', { table: fileOf('csv') }, ['table']),
  tool(
    'data.data_chart',
    'Draws a chart. Use it for slides.',
    { table: fileOf('csv'), x: text, y: text, title: text, kind: { ...text, enum: ['bar', 'pie'], default: 'bar' } },
    ['table', 'x'],
    { patterns: [String.raw`^chart (?<y>\w+) by (?<x>.+)$`], runbook: 'Prefer bars.' },
  ),
  tool('slack.notify', 'Sends a message.', { text, count: { type: 'integer' } }, ['text'], {
    effect: 'irreversible',
    patterns: ['^announce (?<text>.+)$'],
  }),
  tool('db.login', 'Logs in.', { user: text, password: text }, ['user', 'password'], { sensitive: ['password'] }),
  tool('project.report', 'Makes the weekly report.', {}, [], { template: 'report' }),
];

export const JOIN = tool('data.join', 'Joins tables.', { left: fileOf('csv'), right: fileOf('csv') }, [
  'left',
  'right',
]);

export function shortlistOf(ids: string[], fits = true, step = 0.2) {
  const candidates = ids.map((id, index) => ({ id, score: 0.9 - index * step, signals: {} }));
  return { candidates, fits, method: 'lexical' as const };
}

export function briefOf(text: string, more: Partial<Brief> = {}): Brief {
  return {
    text,
    files: [],
    timezone: 'Asia/Tokyo',
    now: Date.parse('2026-03-05T20:00:00Z'),
    history: [],
    shortlist: shortlistOf(['data.data_stats', 'data.data_chart']),
    rounds: [],
    results: {},
    replies: {},
    tools: new Map(TOOLS.map((it) => [it.id, it])),
    search: async () => shortlistOf([], false),
    ...more,
  };
}

export const resultOf = (skill: string, more = {}) => ({
  skill,
  status: 'completed' as const,
  input: {},
  message: 'Done.',
  output: {},
  private: false,
  ...more,
});

export const turnOf = (text: string, more = {}) => ({
  own: true,
  text,
  files: [],
  results: [],
  answer: 'Ok.',
  ...more,
});

/** The next brief, as the engine would make it: the round has been through the journal, and its steps have run. */
export function after(brief: Brief, round: Round, result = {}): Brief {
  const results = round.nominations.map(({ step, tool, input }) => [step, resultOf(tool, { input, ...result })]);
  return {
    ...brief,
    rounds: [...brief.rounds, JSON.parse(JSON.stringify(round))],
    results: { ...brief.results, ...Object.fromEntries(results) },
  };
}

export async function scripted(script: Script, { bounds = {}, limits = {}, ...options } = {}) {
  const server = await startScriptedModel(script, limits);
  onTestFinished(() => server.close());
  const model = createModel({ model: 'scripted', baseUrl: server.url, backoffMs: 1, ...options });
  const sent = () => JSON.stringify(server.requests.map(({ body }) => body));
  return { model, plan: plannerOf(model, bounds), requests: server.requests, sent };
}

/** A planner whose rounds are as an auditor reads them, with each line as English text. */
export function plannerOf(...given: Parameters<typeof createPlanner>) {
  const plan = createPlanner(...given);
  return async (brief) => JSON.parse(JSON.stringify(await plan(brief)));
}
