import { say, type Words } from '../language/line.ts';
import { keywordRound } from './keyword-round.ts';
import { type Model, ModelError } from './model/model.ts';
import { type Bounds, modelRound, type RoundDraft, type Tally } from './model-round.ts';
import type { Brief, Planner } from './planner.ts';
import { searchNominations } from './unasked.ts';

const BOUNDS = { rounds: 16, pages: 300, timeMs: 300_000, corrections: 2, completionsPerRound: 8 };
/** A run may use this many tokens, or this many full prompts if that is more. */
const TOKENS = { least: 250_000, prompts: 8 };

export function createPlanner(model: Model | undefined, bounds: Partial<Bounds> = {}): Planner {
  async function decide(brief: Brief, tally: Tally): Promise<RoundDraft> {
    if (!model) return withoutModel(brief, say('noModel.notSetUp'));
    // The reply to a question of the keyword planner goes back to it.
    const latest = brief.rounds.at(-1);
    if (latest?.by === 'keywords' && latest.question) return withoutModel(brief, say('noModel.notAtFirst'));
    const tokens = Math.max(TOKENS.least, TOKENS.prompts * model.promptTokens);
    try {
      return {
        by: 'model',
        model: model.name,
        ...(await modelRound(model, brief, { ...BOUNDS, tokens, ...bounds }, tally)),
      };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      return { ...(await withoutModel(brief, error.words)), modelFault: error.message };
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

async function withoutModel(brief: Brief, cause: Words): Promise<RoundDraft> {
  const reason = typeof cause === 'string' ? cause.replace(/\.$/, '') : cause;
  if (Object.keys(brief.results).length > 0) {
    return { by: 'model', failure: say('noModel.unfinished', { reason }) };
  }
  return brief.unasked ? { nominations: searchNominations(brief) } : keywordRound(brief, reason);
}
