import { readdir, stat } from 'node:fs/promises';
import { basename, extname, join, resolve } from 'node:path';
import { messageOf, UsageError } from '../../errors.ts';

export interface Found {
  path: string;
  /** A file's name, or its path from the folder that holds the given one. Adding it again refreshes that title. */
  title: string;
}

/** Hidden files, the lock files of Word and PowerPoint, and installed packages. */
const NO_DOCUMENT = /^(\.|~\$|node_modules$)/;

/** The files that were named, and those of the given kinds under the folders that were. Links to folders are not followed. */
export async function findDocuments(
  paths: string[],
  extensions: string[],
): Promise<{ found: Found[]; skipped: string[] }> {
  const byTitle = new Map<string, Found>();
  const skipped: string[] = [];

  const take = (found: Found): void => {
    const folded = found.title.normalize('NFC').toLowerCase();
    const other = byTitle.get(folded);
    if (other && resolve(other.path) !== resolve(found.path)) {
      const fix = 'Rename one, or give a folder that holds both. Nothing was added.';
      throw new UsageError(`${other.path} and ${found.path} would have one title, "${found.title}". ${fix}`);
    }
    byTitle.set(folded, found);
  };
  const walk = async (folder: Found): Promise<void> => {
    const entries = await readdir(folder.path, { withFileTypes: true }).catch(unreadable(folder.path));
    for (const entry of entries.filter(({ name }) => !NO_DOCUMENT.test(name))) {
      const found = { path: join(folder.path, entry.name), title: `${folder.title}/${entry.name}` };
      if (entry.isDirectory()) await walk(found);
      else if (extensions.includes(extname(entry.name).slice(1).toLowerCase())) take(found);
      else skipped.push(found.path);
    }
  };

  for (const path of paths) {
    const found = { path, title: basename(resolve(path)) };
    if ((await stat(path).catch(unreadable(path))).isDirectory()) await walk(found);
    else take(found);
  }
  if (byTitle.size === 0)
    throw new UsageError(`There is no document in ${paths.join(', ')}. It takes ${extensions.join(', ')}.`);
  return { found: [...byTitle.values()], skipped };
}

function unreadable(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw new UsageError(
      `Cannot read ${path}: ${error.code === 'ENOENT' ? 'there is no such file' : messageOf(error)}.`,
    );
  };
}
