import { type Call, SkillError, type Storage } from 'skillhand/skill';
import { digest, folderOf, loadVersion, stamp } from './documents.ts';
import { dropVectors } from './vectors.ts';

/** Release 0.1.0 left this many versions of a document in place, whole. Its next change sets them all aside. */
const WHOLE_VERSIONS = 6;

/** How the key ends of the version that this call writes, at whichever attempt. */
export function endingOf({ context }: Call, content: string): string {
  return `-${digest(context.idempotency_key + content)}.json`;
}

/** Puts a version over those in the folder, once for each idempotency key. An empty one removes the document. */
export async function putVersion(
  call: Call,
  folder: string,
  content: string,
): Promise<{ key: string; replaced: boolean }> {
  const { storage, context } = call;
  const ending = endingOf(call, content);
  const versions = await storage.list(folder);
  const revision = Number.parseInt(versions.at(-1)?.key.slice(folder.length) ?? '0', 10) + 1;
  const repeated = versions.find(({ key }) => key.endsWith(ending));
  const key = repeated?.key ?? folder + String(revision).padStart(6, '0') + ending;
  if (!repeated) await storage.put(key, content);
  await stamp(storage);

  const earlier = versions.filter((version) => version.key < key);
  for (const version of earlier.slice(-WHOLE_VERSIONS)) await setAside(storage, version.key, context.run_id);
  return { key, replaced: Boolean(earlier.at(-1)?.size) };
}

/** The bot frees what is under `v1/kept/<run>/` with that run, or after 30 days. */
async function setAside(storage: Storage, key: string, run: string): Promise<void> {
  const version = await loadVersion(storage, key);
  if (!version || 'kept' in version) return;
  const kept = `v1/kept/${run}/${key.slice(folderOf(key).length)}`;
  await storage.put(kept, JSON.stringify(version));
  await dropVectors(storage, key);
  await storage.put(key, JSON.stringify({ kept }));
}

/**
 * Takes one version away, and says which is searched now. If the one under it cannot be brought back, nothing changes.
 * `needsEarlier` is for an addition of release 0.1.0, which pruned versions without a trace.
 */
export async function undoVersion(
  storage: Storage,
  key: string,
  needsEarlier = false,
): Promise<'earlier' | 'later' | 'none'> {
  const versions = await storage.list(folderOf(key));
  const left = versions.findLast((version) => version.key !== key);
  if (versions.at(-1)?.key === key && !(left ? await bringBack(storage, left.key) : !needsEarlier)) {
    throw new SkillError(410, 'The earlier version of that document is no longer kept, so nothing was changed.');
  }
  const version = await loadVersion(storage, key);
  if (version && 'kept' in version) await storage.delete(version.kept);
  await dropVectors(storage, key);
  await storage.delete(key);
  await stamp(storage);
  if (!left?.size) return 'none';
  return left.key > key ? 'later' : 'earlier';
}

async function bringBack(storage: Storage, key: string): Promise<boolean> {
  const version = await loadVersion(storage, key);
  if (!version || !('kept' in version)) return true;
  const bytes = await storage.get(version.kept);
  if (!bytes) return false;
  await storage.put(key, bytes);
  await storage.delete(version.kept);
  return true;
}
