import { UsageError } from '../../errors.ts';
import type { Model } from '../../planner/model/model.ts';
import type { Tool } from '../../planner/planner.ts';
import type { Router } from '../../planner/router/router.ts';
import { readCatalog } from '../../planner/router/suite-files.ts';
import { shorten } from '../../shorten.ts';
import { type Regression, readBaseline, regressionsFrom, saveBaseline } from './baseline.ts';
import { type Case, readCases, readSkillCases, sampleOf } from './cases.ts';
import { evaluate } from './evaluate.ts';
import type { Scorecard } from './scorecard.ts';

export interface EvalOptions {
  /** A `skills.json` to score in place of the user's own skills. */
  catalog?: string;
  queries?: string;
  sample?: number;
  json?: boolean;
  baseline?: string;
  saveBaseline?: string;
  /** The points that a measure may lose before it counts as a regression. */
  tolerance?: number;
  /** False for `--no-model`. */
  model?: boolean;
}

export interface EvalParts {
  /** The user's own tools, and the folder of each skill by id. Not called with `catalog`. */
  ownSkills(): Promise<{ tools: Tool[]; folders: Record<string, string> }>;
  routerFor(tools: Tool[]): Router | Promise<Router>;
  model: Model | undefined;
  print(text: string): void;
}

const MAX_LISTED = 10;

/** Resolves to the exit status: 1 for a regression. */
export async function evalCommand(options: EvalOptions, parts: EvalParts): Promise<number> {
  const { sample, tolerance = 0 } = options;
  if (sample !== undefined && !(Number.isInteger(sample) && sample > 0)) {
    throw new UsageError('--sample takes a number of cases, such as 50.');
  }
  if (!(tolerance >= 0)) throw new UsageError('--tolerance takes a number of points, such as 2.');
  const baseline = options.baseline === undefined ? undefined : await readBaseline(options.baseline);
  const { tools, cases } = await suiteOf(options, parts);

  const model = options.model === false ? undefined : parts.model;
  const card = await evaluate(sample ? sampleOf(cases, sample) : cases, tools, await parts.routerFor(tools), model);
  const regressions = baseline ? regressionsFrom(baseline, card, tolerance) : [];
  parts.print(options.json ? JSON.stringify({ ...card, regressions }) : report(card, regressions));
  if (regressions.length > 0) return 1;
  if (options.saveBaseline) await saveBaseline(options.saveBaseline, card);
  return 0;
}

async function suiteOf({ catalog, queries }: EvalOptions, parts: EvalParts): Promise<{ tools: Tool[]; cases: Case[] }> {
  const { tools, folders } = catalog ? { tools: await catalogTools(catalog), folders: {} } : await parts.ownSkills();
  const ids = new Set(tools.map(({ id }) => id));
  // A skill that is off has no tool, and its cases wait until it is on.
  const offered = Object.fromEntries(Object.entries<string>(folders).filter(([id]) => ids.has(id)));
  const cases = [...(await readSkillCases(offered, ids)), ...(queries ? await readCases(queries, ids) : [])];
  if (cases.length === 0) {
    throw new UsageError(
      "There are no labelled requests. Give --queries FILE, or add evals.jsonl to a skill's folder.",
    );
  }
  return { tools, cases };
}

export async function catalogTools(path: string): Promise<Tool[]> {
  return (await readCatalog(path)).map((it) => ({ ...it, input: it.input ?? { type: 'object' }, effect: 'none' }));
}

function report({ routing, model, measures, cases }: Scorecard, regressions: Regression[]): string {
  const rows = Object.entries(measures).map(
    ([name, it]) => `  ${name.padEnd(24)} ${it.percent.toFixed(1).padStart(5)}%  of ${it.cases}`,
  );
  const misses = cases
    .filter(
      ({ marks }) =>
        (marks.right_arguments ?? marks.right_skill ?? marks.shortlist_recall ?? marks.out_of_scope_recognised) !== 1,
    )
    .map(({ text, chose }) => `${quote(text)} -> ${chose.join(', ') || 'no skill'}`);
  return [
    `${cases.length} cases, ${routing} routing, ${model ? `model ${model}` : 'no model'}`,
    ...rows,
    ...listed(`Missed ${misses.length}:`, misses),
    ...regressions.flatMap(({ measure, was, now, texts }) =>
      listed(`Regression: ${measure} fell from ${was}% to ${now}%`, texts.map(quote)),
    ),
  ].join('\n');
}

function listed(heading: string, items: string[]): string[] {
  const more = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more, in --json`] : [];
  return items.length > 0 ? ['', heading, ...[...items.slice(0, MAX_LISTED), ...more].map((item) => `  ${item}`)] : [];
}

function quote(text: string): string {
  return JSON.stringify(shorten(text, 81));
}
