import { isRecord } from '../../is-record.ts';
import { KNOWLEDGE_SEARCH, NO_ANSWER } from '../../planner/unasked.ts';
import type { Run, Step } from './run.ts';

/** What the run's searches of the knowledge base found: for each, how well it matched and in which documents. */
export function searchesOf(run: Run): { isGood: boolean; titles: string[] }[] {
  return [...run.steps.values()].flatMap(({ spec, phase, output }) => {
    const isSearch = spec.kind === 'call' && spec.skill.startsWith(`${KNOWLEDGE_SEARCH}@`) && phase === 'completed';
    if (!isSearch || !isRecord(output) || !Array.isArray(output.passages)) return [];
    const titles = output.passages.filter(isRecord).map(({ source }) => String(source));
    return titles.length > 0 ? [{ isGood: output.match === 'good', titles }] : [];
  });
}

/** These tell what the bot holds or what was said, which does not make an answer true. */
const NO_SOURCE = /^(knowledge|text|slack|memory)\./;

/** Whether a run that nobody asked for has something to say. */
export function hasSourcedAnswer(run: Run): boolean {
  if (run.outcome?.status !== 'completed') return false;
  const searches = searchesOf(run);
  const wording = run.rounds.at(-1)?.answer?.toString();
  // Only a model can tell whether a weak match answers.
  if (!wording) return searches.some(({ isGood }) => isGood);
  const declines = wording.includes(NO_ANSWER) || /^\W*the documents do(?: not|n.t) say/i.test(wording);
  return !declines && (searches.length > 0 || [...run.steps.values()].some(foundSomething));
}

function foundSomething({ spec, phase, output }: Step): boolean {
  if (spec.kind !== 'call' || phase !== 'completed' || NO_SOURCE.test(spec.skill)) return false;
  const lists = Object.values(isRecord(output) ? output : {}).filter(Array.isArray);
  return lists.length === 0 || lists.some((list) => list.length > 0);
}
