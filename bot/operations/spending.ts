/** Use and cost are added up from the index of runs when someone asks, so they cost a request nothing. */
import type { Config } from '../catalog/config/config.ts';
import { indexedRuns, isEnding, type RunSummary } from '../engine/record/run-index.ts';
import { loadRun } from '../engine/record/run-log.ts';
import { type Tokens, tokensOf } from '../engine/record/tokens.ts';
import { isAdmin, SKILLHAND_ITSELF } from '../engine/rights/rights.ts';
import { UsageError } from '../errors.ts';
import { say } from '../language/line.ts';
import { type Acting, standingOf } from './actor.ts';

export interface Spent {
  requests: number;
  prompt_tokens: number;
  completion_tokens: number;
  /** At today's `prices`. Null without them. */
  cost: number | null;
}

/** People and channels come with the most tokens first, and days, which are UTC's, with the latest first. */
export interface Spending {
  since: string;
  total: Spent;
  by_user: Record<string, Spent>;
  by_channel: Record<string, Spent>;
  by_day: Record<string, Spent>;
}

/** Stands for the person and the channel of a run that has been erased. */
export const ERASED = 'erased';
const PAGE_SIZE = 1_000;

type Counted = Pick<RunSummary, 'user' | 'channel' | 'requested_at' | 'isCheck'> & { tokens: Tokens };

/** It names every person and channel, so it is only for an admin, and only in private. */
export async function spending(acting: Acting, since: string): Promise<Spending> {
  const { core, actor } = acting;
  const { person, policy, refusal } = await standingOf(acting);
  if (refusal || !actor.isPrivate || !isAdmin(policy, person)) throw new UsageError(refusal ?? say('spending.refused'));

  const runs: Counted[] = [];
  for await (const { id, status, user, channel, requested_at, tokens, isCheck } of indexedRuns(
    core.state,
    { since },
    PAGE_SIZE,
  )) {
    if (user === SKILLHAND_ITSELF) continue;
    // A run is indexed again whenever it comes to rest.
    const run = tokens && (isEnding(status) || status === 'waiting') ? undefined : await loadRun(core.journal, id);
    const counted = run ? tokensOf(run) : (tokens ?? { prompt: 0, completion: 0 });
    if (isCheck && counted.prompt === 0) continue;
    runs.push({ user: user || ERASED, channel: channel || ERASED, requested_at, isCheck, tokens: counted });
  }
  const { prices } = core.config();
  const by = (keyOf: (run: Counted) => string): [string, Spent][] => {
    const groups = new Map<string, Counted[]>();
    for (const run of runs) if (!groups.get(keyOf(run))?.push(run)) groups.set(keyOf(run), [run]);
    return [...groups].map(([key, group]) => [key, sumOf(group, prices)]);
  };
  return {
    since,
    total: sumOf(runs, prices),
    by_user: mostFirst(by(({ user }) => user)),
    by_channel: mostFirst(by(({ channel }) => channel)),
    by_day: Object.fromEntries(by(({ requested_at }) => requested_at.slice(0, 10))),
  };
}

function sumOf(runs: Counted[], prices: Config['prices']): Spent {
  const prompt = runs.reduce((sum, { tokens }) => sum + tokens.prompt, 0);
  const completion = runs.reduce((sum, { tokens }) => sum + tokens.completion, 0);
  const cost = prices ? (prompt * prices.input_per_million + completion * prices.output_per_million) / 1e6 : null;
  const requests = runs.filter(({ isCheck }) => !isCheck).length;
  return { requests, prompt_tokens: prompt, completion_tokens: completion, cost };
}

function mostFirst(entries: [string, Spent][]): Record<string, Spent> {
  const tokens = (it: Spent): number => it.prompt_tokens + it.completion_tokens;
  return Object.fromEntries(entries.toSorted(([, a], [, b]) => tokens(b) - tokens(a) || b.requests - a.requests));
}

/** A small team's day may cost less than a cent. */
export function costText(cost: number): string {
  return cost.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: cost < 1 ? 4 : 2 });
}
