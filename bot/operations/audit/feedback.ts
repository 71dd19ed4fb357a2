import type { Run } from '../../engine/record/run.ts';
import { answerOf } from '../../engine/report/answer.ts';
import type { Case } from '../../workbench/eval/cases.ts';

/** `skills` is what the bot chose, which may be the very mistake. The other fields help whoever corrects it. */
export interface FeedbackCase extends Case {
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
