/** The operations that read runs. Each shows only what is in the actor's sight. */
import { steerableSteps } from '../engine/decide/steerable.ts';
import { listRuns } from '../engine/record/list-runs.ts';
import { madeFiles, shownFiles } from '../engine/record/outputs.ts';
import type { Run } from '../engine/record/run.ts';
import type { RunFilter, RunSummary } from '../engine/record/run-index.ts';
import { statusOf } from '../engine/record/status.ts';
import { earlierRuns } from '../engine/record/threads.ts';
import { type RunView, viewOf } from '../engine/report/view.ts';
import { refusalOfSkill } from '../engine/rights/rights.ts';
import { Bell } from '../engine/work/bell.ts';
import { UsageError } from '../errors.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import type { Chunks } from '../store/files/file-store.ts';
import { readStored } from '../store/files/run-files.ts';
import type { Entry } from '../store/journal/chain.ts';
import { type Acting, rightsOf, sightOf, visibleRun, withinSight } from './actor.ts';
import { concealer } from './audit/conceal.ts';
import { SEARCH_EXPORT } from './audit/people.ts';
import { type AuditRecord, recordOf } from './audit/record.ts';
import { type Page, searchPage } from './audit/search.ts';
import { open } from './starting.ts';

export interface Progress {
  view: RunView;
  length: number;
  /** The run has ended, or waits on a person with nothing else in hand. */
  isAtRest: boolean;
  files: FileRef[];
}

export interface Followed {
  view: RunView;
  /** Those that go with its answer. */
  files: FileRef[];
  read(file: FileRef): Promise<Chunks | undefined>;
}

const REPORT_MS = 500;
const LONG_POLL_MS = 20_000;

export async function show(acting: Acting, id: string): Promise<Run> {
  return (await visibleRun(acting, id)).run;
}

/** The steps that could be retried, skipped or settled. */
export async function steerable(acting: Acting, id: string): Promise<string[]> {
  return steerableSteps(await show(acting, id));
}

export async function latestInThread({ core, actor }: Acting): Promise<string | undefined> {
  return actor.ts && (await earlierRuns(core.state, actor, actor.ts)).at(-1);
}

/** With a `length`, returns once the run is at rest or, after a moment, once it has grown past that. */
export async function progress(acting: Acting, id: string, length?: number): Promise<Progress> {
  const run = await watch(acting, id, (run, waitedMs) => {
    return length === undefined || isAtRest(run) || waitedMs > (run.length > length ? REPORT_MS : LONG_POLL_MS);
  });
  return { view: viewOf(run), length: run.length, isAtRest: isAtRest(run), files: madeFiles([...run.steps.values()]) };
}

/** Returns once the run has ended, or `isEnough` says so. It is asked each time that the run has been read. */
export async function follow(
  acting: Acting,
  id: string,
  isEnough: (run: Run, waitedMs: number) => boolean,
): Promise<Followed> {
  const run = await watch(acting, id, (run, waitedMs) => isEnough(run, waitedMs) || run.outcome !== undefined);
  return { view: viewOf(run), files: shownFiles(run), read: (file) => readStored(acting.core.files, file) };
}

/** A file that a run in the actor's sight has made, to give to another. */
export async function madeFile(acting: Acting, id: string): Promise<FileRef> {
  const run = await show(acting, id.replace(/\..*/s, ''));
  const file = madeFiles([...run.steps.values()]).find((it) => it.id === id);
  if (!file) throw new UsageError(`Run ${run.id} made no file ${id}.`);
  return file;
}

/** The latest runs in the actor's channel. The command line has all of them, with `doctor`'s. */
export async function list(acting: Acting, limit: number): Promise<RunSummary[]> {
  const { via, channel } = acting.actor;
  const filter = await withinSight(acting, via === 'cli' ? {} : { channel });
  return listRuns(acting.core, filter, limit, ({ isCheck }) => via === 'cli' || !isCheck);
}

/** No record holds a sensitive value or a signed URL. */
export async function search(acting: Acting, filter: RunFilter, limit: number): Promise<Page<AuditRecord>> {
  const { core } = acting;
  const { items, next } = await searchPage(core, await withinSight(acting, filter), limit);
  const maySee = await sightOf(acting);
  return { items: concealer(core.catalog())(items.filter((run) => maySee(run.request)).map(recordOf)), next };
}

/**
 * Lets `send` hand a search's runs to the actor, in the direct messages `channel`. The record of it is stored before
 * anything leaves, and speaks only after `send`, so that its receipt comes below the file.
 */
export async function exportSearch(
  acting: Acting,
  { id, channel, ...input }: { id: string; channel: string; search: string; runs: string[] },
  send: () => Promise<unknown>,
): Promise<void> {
  const { core, actor } = acting;
  const { policy, asker } = await rightsOf(acting);
  const manifest = core.catalog().registry.resolve(SEARCH_EXPORT)?.manifest;
  const refusal = manifest && refusalOfSkill(policy, asker, manifest);
  const asleep = {
    core: { ...core, wake: async () => {} },
    actor: { ...actor, channel, thread: undefined, ts: undefined },
  };
  await open(
    asleep,
    { id },
    { ask: { kind: 'skill', skill: SEARCH_EXPORT, input: refusal ? { ...input, runs: [] } : input } },
  );
  try {
    if (refusal) throw new UsageError(refusal);
    await send();
  } finally {
    await core.wake(id, 1);
  }
}

/** It reads at growing intervals, and at once when a worker of this process brings the run to rest. */
async function watch(acting: Acting, id: string, isDone: (run: Run, waitedMs: number) => boolean): Promise<Run> {
  const { appends } = acting.core.journal;
  const bell = new Bell();
  const hear = (entries: Entry[]): void => {
    if (entries.some(({ type }) => type === 'ended' || type === 'parked')) bell.ring();
  };
  appends.on(id, hear);
  try {
    const log = await visibleRun(acting, id);
    const startedAt = Date.now();
    for (let waitedMs = 0; !isDone(log.run, waitedMs); waitedMs = Date.now() - startedAt) {
      await bell.wait(Math.min(20 + waitedMs / 10, REPORT_MS));
      await log.catchUp();
    }
    return log.run;
  } finally {
    appends.off(id, hear);
  }
}

function isAtRest(run: Run): boolean {
  return run.outcome !== undefined || (run.isParked && statusOf(run) === 'waiting');
}
