import { SkillError, type Storage } from 'skillhand/skill';

/**
 * The layout of one channel's storage. Only the first part is visible to people.
 *
 *   v1/files/<path>      a file as it is now
 *   v1/changes/<id>      the record of one write or delete
 *   v1/kept/<run>/<id>   the contents that the change replaced
 *   v1/latest/<hash>     the id of the last change to a path
 */
const FILES = 'v1/files/';

export const MAX_FILE_MB = 100;

export interface StoredFile {
  path: string;
  size: number;
  modified: string;
}

export function fileKey(path: string): string {
  return FILES + path;
}

/** Every file in the folder and below it, in order of path. */
export async function listFiles(storage: Storage, folder: string): Promise<StoredFile[]> {
  const entries = await storage.list(folder === '' ? FILES : `${FILES}${folder}/`);
  return entries
    .map(({ key, size, modified }) => ({ path: key.slice(FILES.length), size, modified }))
    .sort((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true }));
}

export async function readStored(storage: Storage, path: string): Promise<Buffer> {
  const bytes = await storage.get(fileKey(path));
  if (!bytes) throw await notStored(storage, path);
  return bytes;
}

async function notStored(storage: Storage, path: string): Promise<SkillError> {
  const similar = (await listFiles(storage, '')).filter((file) => file.path.toLowerCase().includes(path.toLowerCase()));
  const paths = similar.slice(0, 3).map((file) => file.path);
  const hint = paths.length > 0 ? `Did you mean ${paths.join(' or ')}?` : 'List the stored files to see what there is.';
  return new SkillError(404, `This channel has no stored file ${path}. ${hint}`);
}

/** S3 would let one name be both a file and a folder, but no disk or archive can hold the two. */
export async function checkRoomFor(storage: Storage, path: string): Promise<void> {
  for (const other of await listFiles(storage, '')) {
    if (other.path.startsWith(`${path}/`)) {
      throw new SkillError(409, `${path} is a folder. Add a file name, as in ${path}/notes.md.`);
    }
    if (path.startsWith(`${other.path}/`)) {
      throw new SkillError(409, `${other.path} is a file, so it cannot be a folder too. Choose another path.`);
    }
  }
}
