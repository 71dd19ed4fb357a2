import { createHash } from 'node:crypto';
import { cpSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { paginateScan } from '@aws-sdk/client-dynamodb';
import { extract } from 'tar';
import { expect } from 'vitest';
import { UsageError } from '../../../bot/errors.ts';
import { keysUnder } from '../../../bot/homes/local/folder/file-list.ts';
import { openFolder } from '../../../bot/homes/local/folder/open-folder.ts';
import { StateStore } from '../../../bot/store/state/state-store.ts';

/** Ways to hurt a file. `where`, from 0 up to 1, is the place in it. */
export const HARMS = {
  removed: (path: string) => rmSync(path),
  emptied: (path: string) => truncateSync(path),
  'cut short': (path: string, where: number) => truncateSync(path, Math.floor(statSync(path).size * where)),
  changed(path: string, where: number) {
    const bytes = readFileSync(path);
    bytes[Math.floor(bytes.length * where)] ^= 0x11;
    writeFileSync(path, bytes);
  },
};

export function copyFolder(from: string, to: string) {
  rmSync(to, { recursive: true, force: true });
  cpSync(from, to, { recursive: true, filter: (path) => !/owner\.sock|skill-homes|unfinished-files/.test(path) });
  return to;
}

const digest = (bytes: Buffer | string) => createHash('sha256').update(bytes).digest('hex');

export function fingerprint(folder: string) {
  return digest(
    [...keysUnder(folder)]
      .sort()
      .map((key) => `${key} ${digest(readFileSync(join(folder, key)))}`)
      .join('\n'),
  );
}

/** Opens a folder as start-up does. Gives a digest of all its items, files and key, or `refused` once that is seen to be clean. */
export async function contentOf(dataDir: string, env = {}) {
  const before = fingerprint(dataDir);
  const folder = await openFolder({ dataDir, env }).catch((error) => error);
  if (folder instanceof Error) {
    expect(folder).toBeInstanceOf(UsageError);
    expect(folder.message).toMatch(/restore|remove it and start again/);
    expect(fingerprint(dataDir), folder.message).toBe(before);
    return 'refused';
  }
  const hash = createHash('sha256').update(folder.key);
  for (const part of ['files', 'storage']) hash.update(fingerprint(join(dataDir, part)));
  for (const TableName of Object.values<string>(folder.store.tables)) {
    for await (const { Items } of paginateScan(folder.store, { TableName })) hash.update(JSON.stringify(Items));
  }
  await folder.close();
  return hash.digest('hex');
}

export async function releasedFolder(dir: string) {
  await extract({
    file: fileURLToPath(new URL('../../released/fixtures/0.1.0/data.tar.gz', import.meta.url)),
    cwd: dir,
    noMtime: true,
  });
  return dir;
}

/** The same, once today's code has opened it and written to its log. */
export async function usedFolder(dir: string) {
  const { store, close } = await openFolder({ dataDir: await releasedFolder(dir), env: {} });
  const state = new StateStore(store.client, store.tables.state, Date.now);
  for (let number = 0; number < 6; number++) await state.put('notes', `${number}`, 'x'.repeat(number * 3_000));
  await close();
  return dir;
}
