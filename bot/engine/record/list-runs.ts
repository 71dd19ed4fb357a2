import type { Core } from '../core.ts';
import {
  cursorOf,
  isEnding,
  matches,
  openRuns,
  type RunFilter,
  type RunSummary,
  searchRuns,
  summaryOf,
} from './run-index.ts';
import { loadRun } from './run-log.ts';

type Stores = Pick<Core, 'journal' | 'state'>;

/** The newest runs that match. An open run's status is read from its journal, since the index is written seldom. */
export async function listRuns(
  core: Stores,
  filter: RunFilter,
  limit: number,
  isWanted = (_: RunSummary): boolean => true,
): Promise<RunSummary[]> {
  if (filter.status && !isEnding(filter.status))
    return (await searchOpenRuns(core, filter)).filter(isWanted).slice(0, limit);
  const current = async (stored: RunSummary): Promise<RunSummary> => {
    const run = await loadRun(core.journal, stored.id);
    return run ? summaryOf(run) : stored;
  };
  const found: RunSummary[] = [];
  for await (const summary of searchRuns(core.state, filter, current)) {
    if (isWanted(summary) && found.push(summary) >= limit) break;
  }
  return found;
}

/** Open runs are few, so reading them all costs less than looking for them among the ended. */
async function searchOpenRuns({ journal, state }: Stores, filter: RunFilter): Promise<RunSummary[]> {
  const found: RunSummary[] = [];
  for await (const id of openRuns(state)) {
    const run = await loadRun(journal, id);
    if (run) found.push(summaryOf(run));
  }
  return found.filter((it) => matches(it, filter)).sort((a, b) => (cursorOf(a) < cursorOf(b) ? 1 : -1));
}
