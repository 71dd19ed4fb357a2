import { setTimeout as sleep } from 'node:timers/promises';
import type { Progress } from '../../operations/showing.ts';
import type { Session } from '../session.ts';

const POLL_MS = 200;
/** A worker that is broken never takes the run up. */
const BEGIN_MS = 60_000;

/** Looks until it has seen enough or the time is up, and gives what it saw last. */
export async function lookUntil<Seen>(
  look: () => Promise<Seen>,
  isEnough: (seen: Seen) => boolean,
  { forMs, everyMs = POLL_MS, signal }: { forMs: number; everyMs?: number; signal?: AbortSignal },
): Promise<Seen> {
  const giveUpAt = Date.now() + forMs;
  for (;;) {
    const seen = await look();
    if (isEnough(seen) || Date.now() >= giveUpAt) return seen;
    await sleep(everyMs, undefined, { signal });
  }
}

/** Throws if the bot does not bring the run to rest in time. */
export async function runAtRest(session: Session, id: string, forMs: number, signal?: AbortSignal): Promise<Progress> {
  const look = (): Promise<Progress> => session.operations.progress(id);
  const hasBegun = ({ length }: Progress): boolean => length > 1;
  const first = await lookUntil(look, hasBegun, { forMs: BEGIN_MS, signal });
  const last = hasBegun(first) ? await lookUntil(look, ({ isAtRest }) => isAtRest, { forMs, signal }) : first;
  if (last.isAtRest) return last;
  throw new Error(`The bot has not ${hasBegun(last) ? 'ended' : 'begun'} the run ${id}. Search its logs for that id.`);
}
