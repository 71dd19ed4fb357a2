import type { EarlierRun, StepResult, Written } from '../../../planner/planner.ts';
import { derivedSteps } from '../../../planner/transcript.ts';
import type { Journal } from '../../../store/journal/journal.ts';
import type { Attachment } from '../../record/request.ts';
import { openApproval, type Run, storedFiles } from '../../record/run.ts';
import { loadRuns } from '../../record/run-log.ts';
import { titleOf } from '../../record/status.ts';
import { answerOf } from '../../report/answer.ts';
import { withoutSealedValues } from '../../secrets/sealed.ts';

/** By the run as its worker has folded it, so that they are kept for one tenure at most. */
const ended = new WeakMap<Run, Map<string, Run>>();

/** Those of the runs before this one that exist. One that has ended is read once, and not again for each round. */
export async function loadEarlier(journal: Journal, run: Run, ids: string[]): Promise<Run[]> {
  const kept = ended.get(run) ?? new Map<string, Run>();
  const read = await loadRuns(
    journal,
    ids.filter((id) => !kept.has(id)),
  );
  for (const it of read) if (it.outcome) kept.set(it.id, it);
  ended.set(run, kept);
  return ids.flatMap((id) => kept.get(id) ?? read.find((it) => it.id === id) ?? []);
}

/** The thread before a request, in the order in which it was said: the earlier runs, and the remarks between them. */
export function historyOf(run: Run, earlier: Run[]): EarlierRun[] {
  const { user } = run.request;
  const remarkIn: EarlierRun['remarkIn'] = run.hasLookedAround ? 'channel' : 'thread';
  const remarks = run.remarks.map(({ ts, by, text, quoted, files }) => {
    const attachments = files.map((file) => ({ file }));
    const written = withFiles(run, { text, quoted }, attachments);
    return {
      at: Number(ts),
      turn: { ...written, by, own: by === user && remarkIn === 'thread', remarkIn, results: [], answer: '' },
    };
  });
  const runs = earlier.map((it) => ({ at: Number(it.request.ts ?? it.requestedAt / 1000), turn: turnOf(it, user) }));
  return [...remarks, ...runs].sort((a, b) => a.at - b.at).map(({ turn }) => turn);
}

/** A run's request, with these of its files. */
export function requestOf(run: Run, attachments: Attachment[]): Written {
  const { ask } = run.request;
  return withFiles(run, ask.kind === 'text' ? ask : { text: titleOf(run) }, attachments);
}

export function resultsOf(run: Run): Record<string, StepResult> {
  const results: Record<string, StepResult> = {};
  const derived = derivedSteps(run.rounds);
  const waiting = openApproval(run)?.calls ?? [];
  for (const { spec, phase, input, message, output, claim } of run.steps.values()) {
    if (spec.kind !== 'call') continue;
    const isWaiting = !run.project && waiting.some(({ step }) => step === spec.name);
    const ended = phase === 'completed' || phase === 'failed' ? phase : 'skipped';
    results[spec.name] = {
      skill: spec.skill.replace(/@.*/, ''),
      status: isWaiting ? 'awaiting approval' : ended,
      input: withoutSealedValues(input ?? (spec.author === 'template' ? {} : spec.input)),
      message: String(message),
      output: output ?? null,
      private: claim?.private || derived.has(spec.name),
    };
  }
  return results;
}

function turnOf(run: Run, requester: string): EarlierRun {
  const results = Object.values(resultsOf(run));
  const attachments = [run.request, ...run.prompts.map(({ answer }) => answer)].flatMap((it) => it?.attachments ?? []);
  const { wording, text } = answerOf(run);
  const replies = run.prompts.flatMap(({ prompt, answer }) =>
    prompt.kind === 'question' && answer?.text && !prompt.fields
      ? `\n(Asked "${prompt.text}", they replied: ${answer.text})`
      : [],
  );
  const request = requestOf(run, attachments);
  return {
    ...request,
    text: request.text + replies.join(''),
    by: run.request.user,
    own: run.request.user === requester,
    results,
    // Without the model's own wording, the answer is made of the skills' messages, which may be private.
    answer: wording ?? (results.some((result) => result.private) ? '' : text),
  };
}

/** A file that could not be fetched is named beside the message, with the reason. */
function withFiles(run: Run, { text, quoted = [] }: Omit<Written, 'files'>, attachments: Attachment[]): Written {
  const missed = attachments.flatMap(({ file }) => ('remote' in file && run.missedFiles[file.remote]) || []);
  return { text, quoted: [...quoted, ...missed], files: storedFiles(run, attachments) };
}
