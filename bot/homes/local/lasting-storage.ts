import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { LastingStorage, Shelf } from '../../operations/audit/lasting-storage.ts';
import { folderStorage } from '../../skill-api/folder-storage.ts';

export function lastingFolders(dataDir: string): LastingStorage {
  const root = join(dataDir, 'storage');
  const pathOf = ({ domain, channel }: Shelf): string => join(root, domain, encodeURIComponent(channel));
  return {
    domains: () => foldersIn(root),
    channels: async (domain) => (await foldersIn(join(root, domain))).map(decodeURIComponent),
    list: (shelf, prefix) => folderStorage(pathOf(shelf)).list(prefix),
    delete: (shelf, key) => folderStorage(pathOf(shelf)).delete(key),
    async clear(shelf) {
      const { length } = await folderStorage(pathOf(shelf)).list();
      await rm(pathOf(shelf), { recursive: true, force: true });
      return length;
    },
  };
}

async function foldersIn(path: string): Promise<string[]> {
  const entries = await readdir(path, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    return [];
  });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}
