import type { Core } from '../../engine/core.ts';
import { listRuns } from '../../engine/record/list-runs.ts';
import type { Run } from '../../engine/record/run.ts';
import { cursorOf, type RunFilter } from '../../engine/record/run-index.ts';
import { loadRun } from '../../engine/record/run-log.ts';

export interface Page<Item> {
  items: Item[];
  /** Pass it as `after` for the next page. Absent on the last. */
  next?: string;
}

/** The newest runs that match. */
export async function searchPage(core: Core, filter: RunFilter, limit: number): Promise<Page<Run>> {
  const summaries = await listRuns(core, filter, limit + 1);
  const hasMore = summaries.splice(limit).length > 0;
  const last = summaries.at(-1);
  const runs = await Promise.all(summaries.map(({ id }) => loadRun(core.journal, id)));
  return { items: runs.filter((run) => run !== undefined), next: hasMore && last ? cursorOf(last) : undefined };
}
