import { piecesOf, referencedSteps, textOf } from '../../catalog/templates/expressions.ts';
import { messageOf } from '../../errors.ts';
import type { Piece } from '../../skill-api/protocol.ts';
import { endingOfSteps } from '../decide/ending.ts';
import { scopeFor } from '../decide/scope.ts';
import { hasUndos, stepsWithEffect } from '../decide/undo.ts';
import type { Prompt } from '../record/events.ts';
import { openPrompts, type Run } from '../record/run.ts';
import { searchesOf } from '../record/sources.ts';
import { stepStatusOf } from '../record/status.ts';
import { withoutSealed } from '../secrets/sealed.ts';
import { type Results, resultsOf } from './results.ts';
import { describeShortfall, shortfallsOf } from './shortfalls.ts';

/** More would push the answer itself out of sight, so the rest go under it. */
const MAX_LEADING_SHORTFALLS = 5;

/** What a run has to say. All of it but `wording` is read from the journal. */
export interface RunAnswer extends Omit<Results, 'messages'> {
  /** What went wrong or was left out, or what the run waits for. */
  trouble: string[];
  /** The model's wording, in Markdown. */
  wording?: string;
  /** The template's reply, or the skills' own messages. */
  summary: string[];
  /** What the summary is made of, if it is the template's reply. */
  pieces?: Piece[];
  notes: string[];
  /** All of the above, as plain text. */
  text: string;
}

export function answerOf(run: Run): RunAnswer {
  return withoutSealed(wholeAnswerOf(run));
}

function wholeAnswerOf(run: Run): RunAnswer {
  // The model's words stand only beside a success: it never gets to say that a failed run is done.
  // Words from before the run was reopened are about a result that has changed since.
  const isWorded = run.outcome?.status === 'completed' && run.rounds.length > run.resumedAfter && !run.project;
  const wording = isWorded ? run.rounds.at(-1)?.answer : undefined;
  const { messages, tables, files, texts: allTexts } = resultsOf(run, Boolean(wording));
  const shortfalls = run.outcome ? shortfallsOf(run).map(describeShortfall) : [];
  const more = shortfalls.splice(MAX_LEADING_SHORTFALLS);
  if (more.length > 0) shortfalls.push(`… and ${more.length} more, below.`);
  const trouble = run.outcome
    ? troubleOf(run, shortfalls)
    : openPrompts(run).map(({ prompt }) => describePrompt(prompt));
  const { summary, pieces } = wording ? { summary: [] } : summaryOf(run, messages);
  const texts = allTexts.filter((text) => !summary.some((line) => line.includes(text)));
  const told =
    run.told?.length && run.outcome?.status !== 'completed'
      ? ['The admins were told of the clean-up that did not go through.']
      : [];
  const notes = run.outcome ? [...new Set([...told, ...sourcesNote(run, wording), ...run.notes, ...more])] : [];
  const text = [...trouble, ...(wording ? [wording] : []), ...summary, ...notes].join('\n');
  return { trouble, wording, summary, pieces, notes, text, texts, tables, files };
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

function summaryOf(run: Run, messages: string[]): Pick<RunAnswer, 'summary' | 'pieces'> {
  const status = run.outcome?.status;
  if (status !== 'completed' && status !== 'partial') return { summary: messages };
  if (run.request.ask.kind === 'undo') {
    const undone = [...run.steps.values()].filter(({ phase }) => phase === 'completed').map(({ spec }) => spec.name);
    return { summary: [`Undone: ${undone.join(', ') || 'nothing'}.`, ...messages] };
  }
  // Release 0.1.0 completed runs that would now be partial, so the steps decide here, and not the status.
  if (endingOfSteps([...run.steps.values()]) !== 'completed') return { summary: messages };
  if (run.project?.reply === undefined || readsUnknownResult(run, run.project.reply)) {
    return { summary: messages.length > 0 ? messages : ['Done.'] };
  }
  try {
    const { reply, mentions } = run.project;
    const pieces = piecesOf(reply, scopeFor(run, reply), mentions);
    return { summary: [textOf(pieces)], pieces };
  } catch (error) {
    return { summary: [...messages, `The template's reply could not be worded: ${messageOf(error)}`] };
  }
}

function readsUnknownResult({ steps }: Run, reply: string): boolean {
  return referencedSteps(reply).some((name) => {
    const bypass = steps.get(name)?.bypass;
    return bypass?.kind === 'settled' && !bypass.hasOutput;
  });
}

function troubleOf(run: Run, shortfalls: string[]): string[] {
  const status = run.outcome?.status;
  if (status === 'completed') return shortfalls;
  const steps = [...run.steps.values()];
  const faults = steps.flatMap((step) => {
    const { spec, message } = step;
    const stepStatus = stepStatusOf(run, step);
    if (stepStatus === 'unknown') return [`${spec.name} may or may not have had its effect: ${message}`];
    return stepStatus === 'failed' && message ? [`${spec.name} failed: ${message}`] : [];
  });
  const lines = [run.halt?.message ?? '', ...faults, ...shortfalls].filter(Boolean);

  const undone = steps.filter((step) => step.phase === 'undone').map((step) => step.spec.name);
  if (undone.length > 0) lines.push(`Undone: ${undone.join(', ')}.`);
  else if (status === 'rolled_back') lines.push('There was nothing to undo.');
  const left = leftInPlace(run);
  return left.length > 0 ? [...lines, `${labelOfLeftovers(run)}: ${left.join(', ')}.`] : lines;
}

function labelOfLeftovers({ halt, request }: Run): string {
  return halt?.kind === 'rollback' || request.ask.kind === 'undo' ? 'Left to clean up' : 'Already done';
}

function leftInPlace(run: Run): string[] {
  if (run.outcome?.status.endsWith('rolled_back') && !hasUndos(run)) return [];
  const isUndoRun = run.request.ask.kind === 'undo';
  const all = [...run.steps.values()];
  const done = run.rounds.at(-1)?.failure ? all.filter((step) => step.phase === 'completed') : stepsWithEffect(run);
  return (isUndoRun ? all.filter((step) => step.phase !== 'completed') : done).map((step) => step.spec.name);
}

/** The model is told to name its sources. Where it names none, the journal does. */
function sourcesNote(run: Run, wording: string | undefined): string[] {
  if (!wording) return [];
  const titles = [...new Set(searchesOf(run).flatMap((search) => search.titles))];
  const isCited = titles.some((title) => wording.includes(title));
  return titles.length === 0 || isCited ? [] : [`Sources consulted: ${titles.join(', ')}.`];
}
