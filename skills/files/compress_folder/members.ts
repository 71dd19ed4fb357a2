import { posix } from 'node:path';
import { type Call, type FileRef, SkillError } from 'skillhand/skill';
import { sizeOf } from '../../_shared/wording.ts';
import { cleanFolder, cleanPath } from '../_shared/paths.ts';
import { listFiles, readStored } from '../_shared/stored-files.ts';

export const MAX_MEMBERS = 2000;
export const MAX_TOTAL_MB = 200;

/** A file that goes into the archive, listed but not yet read. */
export interface Member {
  path: string;
  size: number;
  modified: Date;
  read(): Promise<Buffer>;
}

export async function listMembers(files: FileRef[], folder: string | undefined, call: Call): Promise<Member[]> {
  const stored = folder === undefined ? [] : await storedMembers(cleanFolder(folder), call);
  const attached = files.map((file) => ({
    path: cleanPath(posix.basename(file.name.replaceAll('\\', '/'))),
    size: file.size,
    modified: new Date(),
    read: () => call.read(file),
  }));
  const members = [...stored, ...attached];
  if (members.length === 0)
    throw new SkillError(400, 'There is nothing to pack. Attach files or name a stored folder.');

  const total = members.reduce((sum, member) => sum + member.size, 0);
  if (members.length > MAX_MEMBERS || total > MAX_TOTAL_MB * 2 ** 20) {
    const limit = `An archive may hold ${MAX_MEMBERS} files and ${MAX_TOTAL_MB} MB`;
    throw new SkillError(413, `${limit}; this has ${members.length} and ${sizeOf(total)}. Pack it in parts.`);
  }
  return withUniquePaths(members);
}

/** Paths start at the folder itself, so that unpacking gives one folder. */
async function storedMembers(folder: string, call: Call): Promise<Member[]> {
  const files = await listFiles(call.storage, folder);
  if (files.length === 0) {
    throw new SkillError(
      404,
      `This channel has no stored files in ${folder}/. List the stored files to see its folders.`,
    );
  }
  return files.map(({ path, size, modified }) => ({
    path: path.slice(folder.lastIndexOf('/') + 1),
    size,
    modified: new Date(modified),
    read: () => readStored(call.storage, path),
  }));
}

/** Names that differ only in case would overwrite each other when unpacked on Windows or macOS. */
function withUniquePaths(members: Member[]): Member[] {
  const taken = new Set(members.flatMap(({ path }) => foldersOf(path.toLowerCase())));
  return members.map((member) => {
    const { dir, name, ext } = posix.parse(member.path);
    let path = member.path;
    for (let copy = 2; taken.has(path.toLowerCase()); copy++) path = posix.join(dir, `${name}-${copy}${ext}`);
    taken.add(path.toLowerCase());
    return { ...member, path };
  });
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}
