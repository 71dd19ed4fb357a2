import { changeNotes } from '../../engine/people/notes.ts';
import { exportedBy } from '../../engine/record/others.ts';
import type { Run } from '../../engine/record/run.ts';
import { indexedRuns, openRuns } from '../../engine/record/run-index.ts';
import { loadRun, RunLog } from '../../engine/record/run-log.ts';
import { runFolder } from '../../store/files/run-files.ts';
import { inspectRun, type Stores } from './inspect.ts';
import type { KeeperParts, Outcome, Removal } from './keeper.ts';
import { clearChannel, isInOwnMessages } from './lasting-storage.ts';
import { holdsWordsOf } from './people.ts';
import { isIdle, removeRun } from './remove-run.ts';

export type Erasure = Extract<Removal, { kind: 'erasure' }>;

/** The open runs that must end before a person can be erased. The run that asks for it is never among them. */
export async function* openRunsOf({ journal, state }: Stores, { user, run: asking }: Erasure): AsyncIterable<Run> {
  for await (const id of openRuns(state)) {
    const run = await loadRun(journal, id);
    if (!run || id === asking) continue;
    const { ask } = run.request;
    const original = ask.kind === 'undo' ? await loadRun(journal, ask.run) : undefined;
    const isTheirs = holdsWordsOf(run, user) || (original && holdsWordsOf(original, user));
    if (isTheirs || exportedBy(run).includes(user)) yield run;
  }
}

/** Erases a person's runs, one at a time, and their notes. */
export async function* erase(parts: KeeperParts, erasure: Erasure): AsyncIterable<Outcome> {
  const { user } = erasure;
  // A run that has only just been stored is not in the index yet.
  for await (const run of openRunsOf(parts, erasure)) if (!run.outcome) yield 'busy';

  for (const filter of [{ user }, { other: user }]) {
    for await (const { id } of indexedRuns(parts.state, filter)) {
      const log = id === erasure.run ? undefined : await RunLog.open(parts.journal, id);
      if (log && holdsWordsOf(log.run, user)) yield* eraseWithUndos(parts, erasure, log);
      else if (log && exportedBy(log.run).includes(user)) yield* deleteExport(parts, log.run);
    }
  }
  await changeNotes(parts.state, user, () => []);
  // Retention may have removed the runs that stored things there.
  if (erasure.messages) yield* clearMessages(parts, erasure.messages);
}

async function* clearMessages({ storage }: KeeperParts, channel: string): AsyncIterable<Outcome> {
  const files = await clearChannel(storage, channel);
  if (files > 0) yield { runs: 0, files };
}

/** An undo run repeats its original's arguments and results. It goes first, as only the original leads to it. */
async function* eraseWithUndos(parts: KeeperParts, erasure: Erasure, log: RunLog): AsyncIterable<Outcome> {
  if (!(await isIdle(parts, log.run))) return yield 'busy';
  const { entries, breaks } = await inspectRun(parts, log.run.id);
  for (const { body } of entries.filter(({ type }) => type === 'undo_started')) {
    const undo = await RunLog.open(parts.journal, (body as { run: string }).run);
    for await (const outcome of undo ? eraseWithUndos(parts, erasure, undo) : []) {
      yield outcome;
      if (outcome === 'busy') return;
    }
  }
  // This goes first, as nothing says where it is once the run has gone.
  if (await isInOwnMessages(parts.state, log.run, erasure.user)) yield* clearMessages(parts, log.run.request.channel);
  const files = await removeRun(parts, erasure, log, breaks);
  yield files === undefined ? 'busy' : { runs: 1, files };
}

/** The run stays, as the record of who exported what. */
async function* deleteExport(parts: KeeperParts, run: Run): AsyncIterable<Outcome> {
  if (!(await isIdle(parts, run))) return yield 'busy';
  for await (const key of parts.files.list(`${runFolder(run.id)}files/`)) {
    await parts.files.delete(key);
    yield { runs: 0, files: 1 };
  }
}
