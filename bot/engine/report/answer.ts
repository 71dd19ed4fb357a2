import { referencedSteps, textOf } from '../../catalog/templates/expressions.ts';
import { messageOf } from '../../errors.ts';
import { type Language, linesIn, list, say, type Words, word } from '../../language/line.ts';
import type { Piece } from '../../skill-api/protocol.ts';
import { endingOfSteps } from '../decide/ending.ts';
import { piecesIn } from '../decide/scope.ts';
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
const MAX_STEPS_NAMED = 10;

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
  /** The admins whom a refusal in `trouble` says to ask. */
  admins: string[];
  /** All of the above, as plain text. */
  text: string;
}

export function answerOf(run: Run, language: Language = 'en'): RunAnswer {
  // Words from before the run was reopened are about a result that has changed since.
  const isWorded = mayBeWorded(run) && run.rounds.length > run.resumedAfter && !run.project;
  const answer = isWorded ? run.rounds.at(-1)?.answer : undefined;
  const worded = (lines: Words[]): string[] => lines.map((line) => word(line, language)).filter(Boolean);
  const wording = answer && word(answer, language);
  const { messages, tables, files, texts: allTexts } = resultsOf(run, wording);
  const shortfalls = run.outcome ? shortfallsOf(run).map(describeShortfall) : [];
  const more = shortfalls.splice(MAX_LEADING_SHORTFALLS);
  if (more.length > 0) shortfalls.push(say('answer.moreBelow', { count: more.length }));
  const leading = run.outcome
    ? troubleOf(run, shortfalls)
    : openPrompts(run).map(({ prompt }) => describePrompt(prompt));
  const trouble = worded(leading);
  const { lines, pieces } = wording ? { lines: messages } : summaryOf(run, messages);
  const summary = worded(lines);
  const texts = allTexts.filter((text) => !summary.some((line) => line.includes(text)));
  const told = run.told?.length && run.outcome?.status !== 'completed' ? [say('answer.adminsTold')] : [];
  const notes = run.outcome
    ? [
        ...new Set(
          worded([...told, ...cutListsNote(run, summary), ...sourcesNote(run, wording), ...run.notes, ...more]),
        ),
      ]
    : [];
  const text = [...trouble, ...(wording ? [wording] : []), ...summary, ...notes].join('\n');
  const admins = adminsNamedIn(leading);
  return withoutSealed({ trouble, wording, summary, pieces, notes, admins, text, texts, tables, files });
}

/** The model never gets to say that a change was made if it was not. A read that failed only leads its words. */
function mayBeWorded({ outcome, halt, steps }: Run): boolean {
  if (outcome?.status !== 'failed' || halt) return outcome?.status === 'completed';
  const all = [...steps.values()];
  const unfinished = all.filter(({ phase }) => phase !== 'completed');
  return unfinished.length < all.length && unfinished.every(({ effect }) => effect === 'none');
}

export function describePrompt(prompt: Prompt): Words {
  if (prompt.kind === 'question') return prompt.text;
  if (prompt.kind === 'trouble') return describeFault(prompt.step, prompt.unknown, prompt.message);
  const weighty = prompt.calls.filter((call) => call.effect !== 'none' || call.chosenByModel.length > 0);
  const steps = [...new Set(weighty.map((call) => call.step))];
  const party =
    prompt.party === 'requester'
      ? say('waiting.requester')
      : say('waiting.approvers', { party: list('or', prompt.party) });
  if (steps.length === 0) return say('waiting.for', { party });
  return say('waiting.forSteps', {
    party,
    steps: steps.slice(0, MAX_STEPS_NAMED),
    more: steps.slice(MAX_STEPS_NAMED).length,
  });
}

function describeFault(step: string, isUnknown: boolean, message: Words): Words {
  return say(isUnknown ? 'answer.unknown' : 'answer.failed', { step, message });
}

function summaryOf(run: Run, messages: Words[]): { lines: Words[]; pieces?: Piece[] } {
  const status = run.outcome?.status;
  if (status !== 'completed' && status !== 'partial') return { lines: messages };
  if (run.request.ask.kind === 'undo') {
    const undone = [...run.steps.values()].filter(({ phase }) => phase === 'completed').map(({ spec }) => spec.name);
    return {
      lines: [say('answer.undone', { steps: undone.length > 0 ? undone : say('answer.nothing') }), ...messages],
    };
  }
  // Release 0.1.0 completed runs that would now be partial, so the steps decide here, and not the status.
  if (endingOfSteps([...run.steps.values()]) !== 'completed') return { lines: messages };
  if (run.project?.reply === undefined || readsUnknownResult(run, run.project.reply)) {
    return { lines: messages.length > 0 ? messages : [say('answer.done')] };
  }
  try {
    const { reply, mentions } = run.project;
    const pieces = piecesIn(run, reply, mentions);
    return { lines: [textOf(pieces)], pieces };
  } catch (error) {
    return { lines: [...messages, say('answer.replyFailed', { reason: messageOf(error) })] };
  }
}

function readsUnknownResult({ steps }: Run, reply: string): boolean {
  return referencedSteps(reply).some((name) => {
    const bypass = steps.get(name)?.bypass;
    return bypass?.kind === 'settled' && !bypass.hasOutput;
  });
}

function troubleOf(run: Run, shortfalls: Words[]): Words[] {
  const status = run.outcome?.status;
  if (status === 'completed') return shortfalls;
  const steps = [...run.steps.values()];
  const faults = steps.flatMap((step) => {
    const { spec, message } = step;
    const stepStatus = stepStatusOf(run, step);
    const isUnknown = stepStatus === 'unknown';
    return isUnknown || (stepStatus === 'failed' && message) ? [describeFault(spec.name, isUnknown, message)] : [];
  });
  const lines = [run.halt?.message ?? '', ...faults, ...shortfalls];

  const undone = steps.filter((step) => step.phase === 'undone').map((step) => step.spec.name);
  if (undone.length > 0) lines.push(say('answer.undone', { steps: undone }));
  else if (status === 'rolled_back') lines.push(say('answer.nothingToUndo'));
  const left = leftInPlace(run);
  const kind =
    run.halt?.kind === 'rollback' || run.request.ask.kind === 'undo' ? 'answer.leftToCleanUp' : 'answer.alreadyDone';
  return left.length > 0 ? [...lines, say(kind, { steps: left })] : lines;
}

function leftInPlace(run: Run): string[] {
  if (run.outcome?.status.endsWith('rolled_back') && !hasUndos(run)) return [];
  const isUndoRun = run.request.ask.kind === 'undo';
  const all = [...run.steps.values()];
  const done = run.rounds.at(-1)?.failure ? all.filter((step) => step.phase === 'completed') : stepsWithEffect(run);
  return (isUndoRun ? all.filter((step) => step.phase !== 'completed') : done).map((step) => step.spec.name);
}

/** The model is told to name its sources. Where it names none, the journal does. */
function sourcesNote(run: Run, wording: string | undefined): Words[] {
  if (!wording) return [];
  const titles = [...new Set(searchesOf(run).flatMap((search) => search.titles))];
  const isCited = titles.some((title) => wording.includes(title));
  return titles.length === 0 || isCited ? [] : [say('answer.sources', { titles })];
}

export function adminsNamedIn(lines: Words[]): string[] {
  return linesIn(lines).flatMap(({ kind, values }) => (kind === 'rights.askAdmin' ? (values.admins as string[]) : []));
}

/** A template's reply or the model's wording stands in for the message in which a skill said so. */
function cutListsNote({ steps }: Run, summary: string[]): Words[] {
  const cut = [...steps.values()].filter(
    ({ output, message }) => Object(output).truncated === true && !summary.includes(String(message)),
  );
  const names = cut.slice(0, MAX_STEPS_NAMED).map(({ spec }) => spec.name);
  return names.length > 0 ? [say('answer.cutLists', { steps: names })] : [];
}
