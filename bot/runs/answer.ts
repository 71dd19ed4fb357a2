import { messageOf } from '../errors.ts';
import { asText } from '../templates/expressions.ts';
import type { Prompt } from './events.ts';
import { type Results, resultsOf } from './results.ts';
import { openPrompts, type Run, type Step } from './run.ts';
import { evaluateIn } from './scope.ts';
import { stepStatusOf } from './status.ts';
import { stepsWithEffect } from './undo.ts';

/** What a run has to say. All of it but `wording` is read from the journal. */
export interface RunAnswer extends Omit<Results, 'messages'> {
  /** What went wrong, or what the run waits for. */
  trouble: string[];
  /** The model's wording, in Markdown. */
  wording?: string;
  /** The template's reply, or the skills' own messages. */
  summary: string[];
  notes: string[];
  /** All of the above, as plain text. */
  text: string;
}

export function answerOf(run: Run): RunAnswer {
  // The model's words stand only beside a success: it never gets to say that a failed run is done.
  // Words from before the run was reopened are about a result that has changed since.
  const isWorded = run.outcome?.status === 'completed' && run.rounds.length > run.resumedAfter && !run.project;
  const wording = isWorded ? run.rounds.at(-1)?.answer : undefined;
  const { messages, tables, files, texts: allTexts } = resultsOf(run, Boolean(wording));
  const trouble = run.outcome ? troubleOf(run) : openPrompts(run).map(({ prompt }) => describePrompt(prompt));
  const summary = wording ? [] : summaryOf(run, messages);
  const texts = allTexts.filter((text) => !summary.some((line) => line.includes(text)));
  const notes = run.outcome ? [...new Set([...[...run.steps.values()].flatMap(caveatsOf), ...run.notes])] : [];
  const text = [...trouble, ...(wording ? [wording] : []), ...summary, ...notes].join('\n');
  return { trouble, wording, summary, notes, text, texts, tables, files };
}

export function describePrompt(prompt: Prompt): string {
  if (prompt.kind === 'question') return prompt.text;
  if (prompt.kind === 'trouble') {
    const state = prompt.unknown ? 'may or may not have had its effect' : 'failed';
    return `${prompt.step} ${state}: ${prompt.message}`;
  }
  const steps = [
    ...new Set(
      prompt.calls.filter((call) => call.effect !== 'none' || call.chosenByModel.length > 0).map((call) => call.step),
    ),
  ];
  const party =
    prompt.party === 'requester' ? "the requester's confirmation" : `approval from ${prompt.party.join(' or ')}`;
  return `Waiting for ${party}${steps.length > 0 ? ` of ${steps.slice(0, 10).join(', ')}` : ''}${steps.length > 10 ? ' and more' : ''}.`;
}

function summaryOf(run: Run, messages: string[]): string[] {
  if (run.outcome?.status !== 'completed') return messages;
  if (run.request.ask.kind === 'undo') {
    const undone = [...run.steps.values()].filter(({ phase }) => phase === 'completed').map(({ spec }) => spec.name);
    return [`Undone: ${undone.join(', ') || 'nothing'}.`, ...messages];
  }
  if (run.project?.reply === undefined) return messages.length > 0 ? messages : ['Done.'];
  try {
    return [asText(evaluateIn(run, run.project.reply))];
  } catch (error) {
    return [...messages, `The template's reply could not be worded: ${messageOf(error)}`];
  }
}

/** What went wrong with a step beyond what the run's status says. */
function caveatsOf({ spec, phase, fault, message, mayHaveActed }: Step): string[] {
  const isInDoubt = mayHaveActed && !['completed', 'undone', 'unknown'].includes(phase);
  return [
    ...(fault && phase === 'completed' ? [`${spec.name}: ${message}`] : []),
    ...(fault && phase === 'skipped' ? [`${spec.name} was skipped: ${message}`] : []),
    ...(isInDoubt ? [`${spec.name} was cut off, and may have had its effect all the same.`] : []),
  ];
}

function troubleOf(run: Run): string[] {
  const status = run.outcome?.status;
  if (status === 'completed') return [];
  const steps = [...run.steps.values()];
  const faults = steps.flatMap((step) => {
    const { spec, message } = step;
    const stepStatus = stepStatusOf(run, step);
    if (stepStatus === 'unknown') return [`${spec.name} may or may not have had its effect: ${message}`];
    return stepStatus === 'failed' && message ? [`${spec.name} failed: ${message}`] : [];
  });
  const lines = [run.halt?.message ?? '', ...faults].filter(Boolean);

  const undone = steps.filter((step) => step.phase === 'undone').map((step) => step.spec.name);
  if (undone.length > 0) lines.push(`Undone: ${undone.join(', ')}.`);
  else if (status === 'rolled_back') lines.push('There was nothing to undo.');
  const left = leftInPlace(run);
  return left.length > 0 ? [...lines, `${labelOfLeftovers(run)}: ${left.join(', ')}.`] : lines;
}

function labelOfLeftovers({ outcome, halt, request }: Run): string {
  if (outcome?.status === 'rolled_back') return 'Cannot be undone';
  return halt?.kind === 'rollback' || request.ask.kind === 'undo' ? 'Left to clean up' : 'Already done';
}

function leftInPlace(run: Run): string[] {
  const isUndoRun = run.request.ask.kind === 'undo';
  const all = [...run.steps.values()];
  const done = run.rounds.at(-1)?.failure ? all.filter((step) => step.phase === 'completed') : stepsWithEffect(run);
  return (isUndoRun ? all.filter((step) => step.phase !== 'completed') : done).map((step) => step.spec.name);
}
