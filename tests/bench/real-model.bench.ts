/**
 * A real model's choice among 20 skills, offered all at once and through the router's shortlist.
 * Usage: tsx tests/bench/real-model.bench.ts SUITE_FOLDER [REQUESTS] [shortlist|unfiltered], with the model in the usual variables.
 * Each request's outcome goes to standard error as it comes.
 */
import { join } from 'node:path';
import { createPlanner } from '../../bot/planner/create-planner.ts';
import { chooseEmbedder } from '../../bot/planner/embeddings/choose-embedder.ts';
import { modelFromEnv } from '../../bot/planner/model/model-from-env.ts';
import { createRouter } from '../../bot/planner/router/create-router.ts';
import { type Case, readCases, sampleOf } from '../../bot/workbench/eval/cases.ts';
import { catalogTools } from '../../bot/workbench/eval/eval-command.ts';
import { briefFor, chosenIn, scorePlanning } from '../../bot/workbench/eval/score-planning.ts';
import { measuresOf } from '../../bot/workbench/eval/scorecard.ts';

const POOL = 20;
/** Fixed, so that runs are alike and a local server can reuse the prompt's beginning. */
const NOW = Date.parse('2026-12-31T19:39Z');

const [folder, requests = '20', ...arms] = process.argv.slice(2);
const model = modelFromEnv(process.env);
if (!folder || !model) {
  console.log('real-model: needs the folder of a routing suite, and a model in the environment.');
  process.exit(0);
}

const catalog = await catalogTools(join(folder, 'skills.json'));
const labelled = await readCases(join(folder, 'dev.jsonl'), new Set(catalog.map(({ id }) => id)));
const single = sampleOf(
  labelled.filter((it) => it.skills.length === 1 && it.params),
  labelled.length,
);
// One request for each skill. A larger sample makes further pools, each a bot with 20 skills.
const distinct = single.filter((it, at) => single.findIndex(({ skills }) => skills[0] === it.skills[0]) === at);
const planner = createPlanner(model, { timeMs: 3_600_000 });
const embeddings = await chooseEmbedder({ env: process.env, download: 'wait', notify: console.error });

async function play(arm: string, it: Case, index: number) {
  const first = index - (index % POOL);
  const pool = distinct.slice(first, first + POOL).flatMap(({ skills }) => skills);
  const tools = new Map(catalog.filter(({ id }) => pool.includes(id)).map((tool) => [tool.id, tool]));
  const router = createRouter([...tools.values()], { embedder: embeddings.embedder, waitMs: Number.POSITIVE_INFINITY });
  const routed = await router.shortlist({ text: it.text });
  const all = [...tools.keys()].map((id) => ({ id, score: 1, signals: {} }));
  const shortlist = arm === 'shortlist' ? routed : { ...routed, candidates: all };
  const round = await planner({ ...briefFor(it, tools, router, shortlist), now: NOW });
  if (round.by !== 'model') throw new Error(round.failure ?? round.note);

  const chose = chosenIn(round, tools);
  const marks = {
    skill_offered: Number(shortlist.candidates.some(({ id }) => it.skills.includes(id))),
    called_a_skill: Number(chose.length > 0),
    ...scorePlanning(it, round, tools),
  };
  const { tokens, rejections, question, answer } = round;
  return { want: it.skills, chose, offered: shortlist.candidates.length, marks, tokens, rejections, question, answer };
}

for (const arm of arms.length > 0 ? arms : ['shortlist', 'unfiltered']) {
  const outcomes = [];
  for (const [index, it] of distinct.slice(0, Number(requests)).entries()) {
    outcomes.push(await play(arm, it, index));
    console.error(JSON.stringify({ arm, ...outcomes.at(-1) }));
  }
  const promptTokens = outcomes.reduce((sum, { tokens }) => sum + (tokens?.prompt ?? 0), 0) / outcomes.length;
  console.log(`${model.name}, ${arm}: ${Math.round(promptTokens)} prompt tokens a request`);
  console.table(measuresOf(outcomes));
}
embeddings.close();
