import { say, type Words } from '../../language/line.ts';
import type { Row } from './results.ts';
import type { RunView } from './view.ts';

/** How a run's skills were chosen: a sentence, and the candidates with their scores. */
export function choiceOf({ id, shortlist, rounds }: Pick<RunView, 'id' | 'shortlist' | 'rounds'>): {
  text: Words;
  rows: Row[];
} {
  if (!shortlist) return { text: say('why.byName', { run: id }), rows: [] };
  const chosen = new Set(rounds.flatMap(({ nominations }) => nominations.map(({ tool }) => tool)));
  const round2 = (score: number): number => Math.round(score * 100) / 100;
  const rows = shortlist.candidates.map(({ id: skill, score, signals }) => ({
    skill: chosen.has(skill) ? `${skill} ✓` : skill,
    score: round2(score),
    ...Object.fromEntries(Object.entries(signals).map(([name, value]) => [name, round2(value)])),
  }));
  const chooser = rounds.find(({ model }) => model)?.model ?? say('why.keywords');
  const text = say('why.chosen', {
    method: shortlist.method,
    count: rows.length,
    chooser,
    chosen: chosen.size > 0 ? [...chosen] : say('form.none'),
  });
  return { text, rows };
}
