import type { Run } from '../../engine/record/run.ts';
import { answerOf } from '../../engine/report/answer.ts';

/** A line for `skillhand eval`. `skills` is what the bot chose, which may be the very mistake. */
export interface FeedbackCase {
  text: string;
  skills: string[];
  files?: string[];
  /** These help whoever corrects it. */
  run: string;
  candidates: string[];
  answer: string;
}

/** None for a run that was started by name, as no choice was made in it. */
export function casesOf(run: Run): FeedbackCase[] {
  const { ask, attachments } = run.request;
  if (ask.kind !== 'text') return [];
  const chosen = run.rounds.flatMap(({ nominations }) => nominations.map(({ tool }) => tool));
  const files = attachments.map(({ file }) => file.name);
  const candidates = run.shortlist?.candidates.map(({ id }) => id) ?? [];
  const labelled = { text: ask.text, skills: [...new Set(chosen)], ...(files.length > 0 && { files }) };
  return [{ ...labelled, run: run.id, candidates, answer: answerOf(run).text }];
}
