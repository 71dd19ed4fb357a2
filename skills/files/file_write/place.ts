import { posix } from 'node:path';
import { type Call, SkillError, type Storage } from 'skillhand/skill';
import { type Change, hashOf, latestChange, loadChange } from '../_shared/change-records.ts';
import { cleanPath } from '../_shared/paths.ts';
import { checkRoomFor, fileKey } from '../_shared/stored-files.ts';

export const ANYONE = 'anyone';

export interface Replacing {
  overwrite: boolean;
  replace_file_of?: string;
}

/**
 * Where a write goes. Somebody else's file is replaced only if the arguments, and so the approval, say whose it is.
 * Otherwise both are kept, and the new one gets a number: the same one each time for one person and path.
 */
export async function placeFor({ storage, context }: Call, asked: string, given: Replacing): Promise<string> {
  const named = given.replace_file_of?.trim().replace(/^<?@|(\|.*)?>$/g, '');
  const { dir, name, ext } = posix.parse(asked);
  for (let copy = 1; ; copy++) {
    const path = copy === 1 ? asked : cleanPath(posix.join(dir, `${name}-${copy}${ext}`));
    const occupant = await occupantOf(storage, path);
    if (!occupant) {
      await checkRoomFor(storage, path);
      return path;
    }
    if (!given.overwrite) throw new SkillError(409, `${path} exists. Choose another path, or set overwrite=true.`);
    const isOwn = occupant.by === context.user.id;
    const isNamed = named !== undefined && (named === ANYONE || named === occupant.by);
    if (copy === 1 ? isOwn || isNamed : isOwn && occupant.asked === asked) return path;
  }
}

/** Says where a file went, when that is not where it was asked for. */
export async function keptBothNote(storage: Storage, asked: string): Promise<string> {
  const by = (await occupantOf(storage, asked))?.by;
  const whose = by ? `was stored by ${by}` : 'is not known to be yours';
  return `${asked} ${whose}, so it was kept. To replace it, add replace_file_of=${by ?? ANYONE}.`;
}

/** The change that stored the file. It is empty if unknown, as where a disk takes `Notes.md` for `notes.md`. */
async function occupantOf(storage: Storage, path: string): Promise<Partial<Change> | undefined> {
  const contents = await storage.get(fileKey(path));
  if (!contents) return undefined;
  const hash = hashOf(contents);
  let id = await latestChange(storage, path);
  while (id) {
    const change = await loadChange(storage, id);
    if (change?.after === hash) return change;
    // A change that a crash cut short may not have reached the file.
    id = change?.state === 'applying' ? change.previous : null;
  }
  return {};
}
