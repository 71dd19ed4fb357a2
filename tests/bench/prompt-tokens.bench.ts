/**
 * Prompt tokens over a thread of ten requests, against sending every skill and whole results. The model is scripted.
 * Usage: tsx tests/bench/prompt-tokens.bench.ts SUITE_FOLDER
 */
import { join } from 'node:path';
import { createPlanner } from '../../bot/planner/create-planner.ts';
import { createModel } from '../../bot/planner/model/create-model.ts';
import { estimateTokens } from '../../bot/planner/model/model.ts';
import type { EarlierRun, StepResult } from '../../bot/planner/planner.ts';
import { createRouter } from '../../bot/planner/router/create-router.ts';
import { readCases, sampleOf } from '../../bot/workbench/eval/cases.ts';
import { catalogTools } from '../../bot/workbench/eval/eval-command.ts';
import { briefFor } from '../../bot/workbench/eval/score-planning.ts';
import { type ScriptedTurn, startScriptedModel } from '../../bot/workbench/testing/scripted-model.ts';

const folder = process.argv[2];
if (!folder) {
  console.log('prompt-tokens: needs the folder of a routing suite whose queries have params.');
  process.exit(0);
}
const catalog = await catalogTools(join(folder, 'skills.json'));
const labelled = await readCases(join(folder, 'dev.jsonl'), new Set(catalog.map(({ id }) => id)));
const cases = sampleOf(
  labelled.filter((it) => it.skills.length === 1 && it.params),
  10,
);

async function measure(skills: number, rows: number) {
  const wanted = catalog.filter(({ id }) => cases.some((it) => it.skills.includes(id)));
  const installed = [...new Set([...wanted, ...catalog])].slice(0, skills);
  const tools = new Map(installed.map((tool) => [tool.id, tool]));
  const router = createRouter(installed);
  const output = {
    rows: Array.from({ length: rows }, (_, id) => ({ id, name: `Item ${id}`, region: 'North', amount: id * 12.5 })),
  };

  let turn: ScriptedTurn = {};
  const server = await startScriptedModel(() => turn);
  const planner = createPlanner(createModel({ model: 'scripted', baseUrl: server.url }), { corrections: 0 });
  const history: EarlierRun[] = [];
  const everySkill = installed.map(({ id, description, input }) => ({
    type: 'function',
    function: { name: id, description, parameters: input },
  }));
  const wholeThread: unknown[] = [];
  let naive = 0;

  for (const it of cases) {
    const [skill = ''] = it.skills;
    const input = Object.fromEntries(Object.entries(it.params ?? {}).map(([name, [first]]) => [name, first]));
    const shortlist = await router.shortlist({ text: it.text, history: history.map(({ text }) => text) });
    const brief = { ...briefFor(it, tools, router, shortlist), history };
    turn = { calls: [{ skill, input }] };
    const round = await planner(brief);
    const step = round.nominations[0]?.step;
    if (!step) throw new Error(`No step for "${it.text}": ${round.failure}`);
    const result: StepResult = {
      skill,
      status: 'completed',
      input,
      message: `Found ${rows} rows.`,
      output,
      private: false,
    };
    turn = { text: 'Here is what I found.' };
    const { answer = '' } = await planner({ ...brief, rounds: [round], results: { [step]: result } });
    history.push({ own: true, text: it.text, files: [], results: [result], answer });

    // The same two prompts, without even the instructions.
    wholeThread.push({ role: 'user', content: it.text });
    naive += estimateTokens([everySkill, wholeThread]);
    wholeThread.push({ role: 'assistant', name: skill, input }, { role: 'tool', content: output });
    naive += estimateTokens([everySkill, wholeThread]);
    wholeThread.push({ role: 'assistant', content: answer });
  }
  await server.close();
  const sent = server.requests.reduce((total, { body }) => total + estimateTokens([body.tools, body.messages]), 0);
  return {
    skills,
    rows,
    prompts: server.requests.length,
    sent,
    naive,
    saved: `${(100 - (100 * sent) / naive).toFixed(1)}%`,
  };
}

console.table([await measure(20, 5), await measure(20, 100), await measure(100, 5), await measure(100, 100)]);
