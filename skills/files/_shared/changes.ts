import { type Call, SkillError, type Storage } from 'skillhand/skill';
import {
  type Change,
  hashOf,
  keptKey,
  latestChange,
  latestKey,
  loadChange,
  saveChange,
  sha256,
} from './change-records.ts';
import { checkRoomFor, fileKey } from './stored-files.ts';

/** Storage has no conditional write, so the skills that change it take turns. */
export const ONE_CHANGE_AT_A_TIME = { resource: 'stored_files', concurrency: 1 };

export const KEPT_LIMITS =
  'Replaced or deleted contents are kept for an undo for 30 days, or until their run is removed.';

/**
 * Sets a file's contents, or deletes it, once for the call's idempotency key, and keeps what was there.
 * `place` gives the path to change, or throws to refuse. It is not asked again about a change that was begun already.
 */
export async function applyChange(
  { storage, context }: Call,
  asked: string,
  contents: Buffer | undefined,
  place: () => Promise<string>,
): Promise<Change> {
  const after = hashOf(contents);
  const id = sha256(JSON.stringify([context.idempotency_key, asked, after]));
  const earlier = await loadChange(storage, id);
  if (earlier?.state === 'applied') return earlier;

  async function begin(): Promise<Change> {
    const path = await place();
    const [current, previous] = await Promise.all([storage.get(fileKey(path)), latestChange(storage, path)]);
    const change = { version: 1, id, path, asked, by: context.user.id, run: context.run_id, previous } as const;
    if (current) await storage.put(keptKey(change), current);
    return saveChange(storage, { ...change, before: hashOf(current), after, state: 'applying' });
  }
  const isInterrupted =
    earlier?.state === 'applying' && [id, earlier.previous].includes(await latestChange(storage, earlier.path));
  const change = isInterrupted ? earlier : await begin();
  await storage.put(latestKey(change.path), id);
  await putOrDelete(storage, fileKey(change.path), contents);
  return saveChange(storage, { ...change, state: 'applied' });
}

/** Refuses unless this is still the last change to its path, even when a later write stored the same bytes. */
export async function undoChange(storage: Storage, id: string): Promise<string> {
  const change = await loadChange(storage, id);
  if (!change) throw new SkillError(404, "This channel's storage has no record of that change.");
  const { path, before, previous } = change;
  if (change.state === 'undone') return `The change to ${path} was already undone.`;

  const latest = await latestChange(storage, path);
  const isLatest = latest === id || (change.state === 'undoing' && latest === previous);
  // On some disks, a write to a path that differs only in case changes this file too.
  if (!isLatest || ![before, change.after].includes(hashOf(await storage.get(fileKey(path))))) {
    throw new SkillError(409, `${path} has been changed since, so it was left as it is. Undo the later change first.`);
  }
  const kept = await storage.get(keptKey(change));
  if (hashOf(kept) !== before) {
    throw new SkillError(410, `The earlier contents of ${path} are no longer kept, so it was left as it is.`);
  }
  if (kept) await checkRoomFor(storage, path);

  await saveChange(storage, { ...change, state: 'undoing' });
  await putOrDelete(storage, fileKey(path), kept);
  await putOrDelete(storage, latestKey(path), previous ?? undefined);
  await saveChange(storage, { ...change, state: 'undone' });
  await storage.delete(keptKey(change));
  return kept ? `Restored ${path} as it was.` : `Removed ${path}.`;
}

function putOrDelete(storage: Storage, key: string, contents: Buffer | string | undefined): Promise<void> {
  return contents === undefined ? storage.delete(key) : storage.put(key, contents);
}
