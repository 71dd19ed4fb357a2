import { list, say } from '../language/line.ts';
import { buildPrompt } from './conversation.ts';
import { judgeCalls, REPEATED } from './judge-calls.ts';
import { knownIn } from './known-results.ts';
import { readsOn } from './lookups.ts';
import { type Completion, type Model, ModelError } from './model/model.ts';
import { functionNames } from './names.ts';
import type { Brief, Round } from './planner.ts';
import { withPrivacySpread } from './sensitive.ts';
import { clip } from './summary.ts';
import { type Planning, transcriptOf } from './transcript.ts';

export interface Bounds {
  /** Each of these four is for a whole run. Reading on in a result counts only as pages. */
  rounds: number;
  pages: number;
  tokens: number;
  timeMs: number;
  /** How often in a row a reply goes back to the model. */
  corrections: number;
  /** Searches and corrections each take one. */
  completionsPerRound: number;
}

export type RoundDraft = Partial<Omit<Round, 'durationMs'>>;

/** Grows as a round goes on, so that it is known even if the model then fails. */
export type Tally = Required<Pick<Round, 'tokens' | 'rejections'>>;

/** Talks with the model until it nominates, asks or answers. Rejects with a `ModelError` if the model fails. */
export async function modelRound(model: Model, given: Brief, bounds: Bounds, tally: Tally): Promise<RoundDraft> {
  const brief = withPrivacySpread(given);
  const transcript = { ...transcriptOf(undefined), strikes: transcriptOf(brief.rounds.at(-1)).strikes };
  const names = functionNames(brief.tools);
  const planning: Planning = { brief, known: knownIn(brief), names, transcript, budgetTokens: model.promptTokens };
  const rounds = brief.rounds.slice(brief.resumedAfter);
  const counted = rounds.filter((round) => !transcriptOf(round).isReading);
  const deadline = performance.now() + bounds.timeMs - sum(counted.map((round) => round.durationMs));

  for (let count = 0; count < bounds.completionsPerRound; count += 1) {
    const spent = [...counted, tally].map(({ tokens }) => (tokens ? tokens.prompt + tokens.completion : 0));
    if (counted.length >= bounds.rounds) return overBound('rounds', bounds.rounds);
    if (rounds.length - counted.length >= bounds.pages) return overBound('pages', bounds.pages);
    if (sum(spent) >= bounds.tokens) return overBound('tokens', bounds.tokens);
    if (performance.now() >= deadline) return overBound('seconds', Math.ceil(bounds.timeMs / 1000));

    const { completion, leftOut } = await completeWithinContext(model, planning, deadline);
    tally.tokens.prompt += completion.tokens.prompt;
    tally.tokens.completion += completion.tokens.completion;
    const decision = await decide(planning, completion, transcript.strikes >= bounds.corrections, tally);
    if (decision) return leftOut > 0 && decision.final !== false ? withGapNoted(decision, leftOut) : decision;
  }
  return overBound('replies', bounds.completionsPerRound);
}

/** A server's context may be smaller than the configured one, which only its refusal shows. */
async function completeWithinContext(
  model: Model,
  planning: Planning,
  deadline: number,
): Promise<{ completion: Completion; leftOut: number }> {
  for (let fitted = buildPrompt(planning); fitted; fitted = buildPrompt(planning)) {
    try {
      const completion = await model.complete({ ...fitted.prompt, timeoutMs: deadline - performance.now() });
      return { completion, leftOut: fitted.leftOut };
    } catch (error) {
      if (!(error instanceof ModelError && error.tooLong)) throw error;
      planning.budgetTokens = fitted.tokens * 0.6;
    }
  }
  throw new ModelError(say('noModel.tooLong'), { tooLong: true });
}

function withGapNoted(decision: RoundDraft, leftOut: number): RoundDraft {
  const gap = say('model.leftOut', { count: leftOut });
  return { ...decision, note: list('sentences', [decision.note, gap]) };
}

/** Undefined when the model is to be asked again. */
async function decide(
  planning: Planning,
  completion: Completion,
  lastTry: boolean,
  tally: Tally,
): Promise<RoundDraft | undefined> {
  const { brief, transcript } = planning;
  if (completion.refusal) return { failure: say('model.declined', { reason: clip(completion.refusal, 500) }) };
  if (completion.calls.length === 0) return completion.text ? answer(completion) : silence(planning, lastTry);

  const { nominations, rejections, question, withdraws } = await judgeCalls(planning, completion, lastTry);
  tally.rejections.push(...rejections);
  const movesOn = nominations.length > 0 || question !== undefined || withdraws;
  if (movesOn) transcript.strikes = 0;
  if (rejections.length > 0 && !question) transcript.strikes += 1;
  if (movesOn) {
    const final = nominations.some(({ tool }) => brief.tools.get(tool)?.template);
    return { nominations, question, withdraws, final, transcript };
  }
  const [rejection] = rejections;
  const pages = transcript.entries.slice(-completion.calls.length).filter((entry) => entry.role === 'page');
  if (!rejection && pages.length > 0) {
    // Each page is a round of its own, so that a long read is journalled as it goes.
    const isReading = pages.every((page) => readsOn(planning, page));
    return { final: false, transcript: { ...transcript, strikes: 0, isReading } };
  }
  if (!rejection || !lastTry) return undefined;
  if (rejection.error === REPEATED) throw new ModelError(say('noModel.repeating'));
  const { tool, error } = rejection;
  return { failure: say('model.invalidCall', { skill: tool, error }) };
}

function answer({ text, truncated }: Completion): RoundDraft {
  return { answer: text, note: truncated ? say('model.cutOff') : undefined };
}

function silence({ brief, transcript }: Planning, lastTry: boolean): RoundDraft | undefined {
  transcript.strikes += 1;
  if (!lastTry) return undefined;
  if (Object.keys(brief.results).length > 0) throw new ModelError(say('noModel.silent'));
  return { failure: say('model.empty') };
}

function overBound(bound: 'rounds' | 'pages' | 'tokens' | 'seconds' | 'replies', most: number): RoundDraft {
  return { failure: say(`bound.${bound}`, { most: most.toLocaleString('en') }) };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
