import { type Model, ModelError } from '../model/model.ts';
import { keywordRound, noFitAnswer } from './keyword-round.ts';
import { type Bounds, type Decision, modelRound, type Tally } from './model-round.ts';
import type { Brief, Planner } from './planner.ts';

const BOUNDS: Bounds = { rounds: 16, tokens: 250_000, timeMs: 300_000, corrections: 2, completionsPerRound: 8 };

export function createPlanner(model: Model | undefined, bounds: Partial<Bounds> = {}): Planner {
  async function decide(brief: Brief, tally: Tally): Promise<Decision> {
    if (!model) return withoutModel(brief, 'none is set up', 'answer');
    // The reply to a question of the keyword planner goes back to it.
    const [opening] = brief.rounds;
    if (opening?.by === 'keywords') return withoutModel(brief, 'it was not available at first', 'answer');
    try {
      return { by: 'model', model: model.name, ...(await modelRound(model, brief, { ...BOUNDS, ...bounds }, tally)) };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      return withoutModel(brief, error.message, 'failure');
    }
  }

  return async (brief) => {
    const started = performance.now();
    const tally: Tally = { tokens: { prompt: 0, completion: 0 }, rejections: [] };
    const decision = await decide(brief, tally);
    return {
      by: 'keywords',
      nominations: [],
      final: true,
      tokens: tally.tokens.prompt + tally.tokens.completion > 0 ? tally.tokens : undefined,
      rejections: tally.rejections,
      durationMs: Math.round(performance.now() - started),
      ...decision,
    };
  };
}

/** A request that no keyword fits has failed if a model might have served it. */
async function withoutModel(brief: Brief, cause: string, noFit: 'answer' | 'failure'): Promise<Decision> {
  const reason = cause.replace(/\.$/, '');
  if (Object.keys(brief.results).length > 0) {
    return { by: 'model', failure: `I could not finish the request, because ${reason}.` };
  }
  const note = `No model was used, because ${reason}.`;
  const decision = await keywordRound(brief);
  if (decision) return { ...decision, note: [note, decision.note].filter(Boolean).join(' ') };
  if (noFit === 'answer') return { answer: noFitAnswer(brief), note };
  return { failure: `${note} No skill's keywords fit the request either, so nothing was done.` };
}
