import { buildPrompt } from './conversation.ts';
import { judgeCalls, REPEATED } from './judge-calls.ts';
import { knownIn } from './known-results.ts';
import { type Completion, estimateTokens, type Model, ModelError } from './model/model.ts';
import { functionNames } from './names.ts';
import { nearestTools } from './neighbours.ts';
import type { Brief, Round } from './planner.ts';
import { withPrivacySpread } from './sensitive.ts';
import { clip } from './summary.ts';
import { type Planning, transcriptOf } from './transcript.ts';

export interface Bounds {
  /** Each of these three is for a whole run. */
  rounds: number;
  tokens: number;
  timeMs: number;
  /** How often in a row a reply goes back to the model. */
  corrections: number;
  /** Searches, reads and corrections each take one. */
  completionsPerRound: number;
}

export type RoundDraft = Partial<Omit<Round, 'durationMs'>>;

/** Grows as a round goes on, so that it is known even if the model then fails. */
export type Tally = Required<Pick<Round, 'tokens' | 'rejections'>>;

/** Talks with the model until it nominates, asks or answers. Rejects with a `ModelError` if the model fails. */
export async function modelRound(model: Model, given: Brief, bounds: Bounds, tally: Tally): Promise<RoundDraft> {
  const brief = withPrivacySpread(given);
  const transcript = { ...transcriptOf(undefined), strikes: transcriptOf(brief.rounds.at(-1)).strikes };
  const planning: Planning = { brief, known: knownIn(brief), names: functionNames(brief.tools), transcript };
  const counted = brief.rounds.slice(brief.resumedAfter);
  const deadline = performance.now() + bounds.timeMs - sum(counted.map((round) => round.durationMs));

  for (let count = 0; count < bounds.completionsPerRound; count += 1) {
    const spent = [...counted, tally].map(({ tokens }) => (tokens ? tokens.prompt + tokens.completion : 0));
    if (counted.length >= bounds.rounds) return overBound(`${bounds.rounds} rounds`);
    if (sum(spent) >= bounds.tokens) return overBound(`${bounds.tokens.toLocaleString('en')} tokens`);
    if (performance.now() >= deadline) return overBound(`${Math.ceil(bounds.timeMs / 1000)} seconds`);

    const completion = await completeWithinContext(model, planning, deadline);
    tally.tokens.prompt += completion.tokens.prompt;
    tally.tokens.completion += completion.tokens.completion;
    const decision = await decide(planning, completion, transcript.strikes >= bounds.corrections, tally);
    if (decision) return decision;
  }
  return overBound(`${bounds.completionsPerRound} replies in a row without a step`);
}

/** A server's context may be smaller than the configured one, which only its refusal shows. */
async function completeWithinContext(model: Model, planning: Planning, deadline: number): Promise<Completion> {
  let prompt = buildPrompt(planning, model.promptTokens);
  while (prompt) {
    try {
      return await model.complete({ ...prompt, timeoutMs: deadline - performance.now() });
    } catch (error) {
      if (!(error instanceof ModelError && error.tooLong)) throw error;
      prompt = buildPrompt(planning, estimateTokens(prompt) * 0.6);
    }
  }
  const fix = 'Shorten the request, or give the model a larger context and set SKILLHAND_MODEL_CONTEXT_TOKENS to it';
  throw new ModelError(`the model's context is too small for this request. ${fix}`, { tooLong: true });
}

/** Undefined when the model is to be asked again. */
async function decide(
  planning: Planning,
  completion: Completion,
  lastTry: boolean,
  tally: Tally,
): Promise<RoundDraft | undefined> {
  const { brief, transcript } = planning;
  if (completion.refusal) return { failure: `The model declined: ${clip(completion.refusal, 500)}` };
  if (completion.calls.length === 0) return completion.text ? answer(brief, completion) : silence(planning, lastTry);

  const { nominations, rejections, question } = await judgeCalls(planning, completion, lastTry);
  tally.rejections.push(...rejections);
  const movesOn = nominations.length > 0 || question !== undefined;
  if (movesOn) transcript.strikes = 0;
  if (rejections.length > 0 && !question) transcript.strikes += 1;
  if (movesOn) {
    const final = nominations.some(({ tool }) => brief.tools.get(tool)?.template);
    return { nominations, question, final, transcript };
  }
  const [rejection] = rejections;
  if (!rejection || !lastTry) return undefined;
  if (rejection.error === REPEATED) throw new ModelError('the model kept repeating a call');
  const { tool, error } = rejection;
  return { failure: `The model could not make a valid call to \`${tool}\`. It was last told: ${error}` };
}

function answer(brief: Brief, { text, truncated }: Completion): RoundDraft {
  if (truncated) return { answer: text, note: "The answer was cut off at the model's length limit." };
  // A model may deny that it has a skill, or claim work that it never asked for.
  const isUnserved = brief.rounds.length === 0 && brief.history.length === 0;
  const nearest = isUnserved ? nearestTools(brief).map(({ id }) => `\`${id}\``) : [];
  return {
    answer: text,
    note: nearest.length > 0 ? `No skill ran. The nearest are ${nearest.join(', ')}.` : undefined,
  };
}

function silence({ brief, transcript }: Planning, lastTry: boolean): RoundDraft | undefined {
  transcript.strikes += 1;
  if (!lastTry) return undefined;
  if (Object.keys(brief.results).length > 0) throw new ModelError('the model gave no answer');
  return { failure: 'The model kept sending empty replies, so nothing was done. Try again, or use another model.' };
}

function overBound(limit: string): RoundDraft {
  return { failure: `Planning stopped unfinished at its limit of ${limit}.` };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
