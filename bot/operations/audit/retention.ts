import { indexedRuns, isEnding, type RunSummary } from '../../engine/record/run-index.ts';
import { RunLog } from '../../engine/record/run-log.ts';
import { ERASED } from '../../store/journal/chain.ts';
import { inspectRun } from './inspect.ts';
import type { KeeperParts, Outcome, Removal } from './keeper.ts';
import { freeLapsed } from './lasting-storage.ts';
import { isIdle, removeErased, removeRun } from './remove-run.ts';

type Retention = Extract<Removal, { kind: 'retention' }>;

/** Removes, one at a time, the ended runs to which nothing has happened since `before`. */
export async function* expire(parts: KeeperParts, retention: Retention): AsyncIterable<Outcome> {
  for await (const summary of indexedRuns(parts.state, { until: retention.before })) {
    const files = isEnding(summary.status) ? await removeIfExpired(parts, retention, summary) : undefined;
    if (files !== undefined) yield { runs: 1, files };
  }
  const files = await freeLapsed(parts);
  if (files > 0) yield { runs: 0, files };
}

/** A run that does not verify stays, as evidence. */
async function removeIfExpired(
  parts: KeeperParts,
  retention: Retention,
  summary: RunSummary,
): Promise<number | undefined> {
  const { entries, breaks } = await inspectRun(parts, summary.id);
  const isRecent = entries.some(({ type, at }) => type !== ERASED && Date.parse(at) >= Date.parse(retention.before));
  if (isRecent || breaks.length > 0) return undefined;
  if (summary.erased) return removeErased(parts, retention.run, summary);

  const log = await RunLog.open(parts.journal, summary.id);
  const isUnchanged = log?.head.length === entries.length;
  if (!log || !isUnchanged || log.run.undoing || !(await isIdle(parts, log.run))) return undefined;
  return removeRun(parts, retention, log);
}
