import { appendFileSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openFolder } from '../../../bot/homes/local/folder/open-folder.ts';
import { openFolderFiles } from '../../../bot/homes/local/folder-files.ts';
import { fileName } from '../../../bot/homes/local/store/leveldb/file-names.ts';
import { readLog } from '../../../bot/homes/local/store/leveldb/log.ts';
import { readLogMark } from '../../../bot/homes/local/store/log-mark.ts';
import { StateStore } from '../../../bot/store/state/state-store.ts';
import { contentOf, copyFolder, usedFolder } from './damage.ts';
import { scratchFolder } from './scratch-folder.ts';

const refusalOf = (dataDir: string, env = {}) => openFolder({ dataDir, env }).then((folder) => folder.close());
const logOf = (dir: string) => join(dir, 'store', fileName(readLogMark(join(dir, 'store')).log, 'log'));

test('a log that ends in a torn write is whole, and one that has lost an acknowledged write is refused', async () => {
  const [whole, copy] = [await usedFolder(scratchFolder()), scratchFolder()];
  const content = await contentOf(copyFolder(whole, copy));
  const log = readFileSync(logOf(whole));
  for (const tail of [log.subarray(0, 30), Buffer.alloc(5_000)]) {
    appendFileSync(logOf(copyFolder(whole, copy)), tail);
    expect(await contentOf(copy)).toBe(content);
  }
  // Cut between two records, where the log itself shows nothing.
  truncateSync(logOf(copyFolder(whole, copy)), readLog(log.subarray(0, -1)).wholeBytes);
  await expect(refusalOf(copy)).rejects.toThrow(/\.log is cut short.*skillhand restore/s);
});

test('no byte of a log can change unseen', async () => {
  const log = readFileSync(logOf(await usedFolder(scratchFolder())));
  const { records } = readLog(log);
  const property = fc.property(fc.noBias(fc.nat(log.length - 1)), fc.integer({ min: 1, max: 255 }), (at, bits) => {
    const read = readLog(Buffer.from(log).fill(log[at] ^ bits, at, at + 1));
    expect(read.records.length).toBeLessThan(records.length);
    expect(read.ending).toBe(read.records.length === records.length - 1 ? 'torn' : 'broken');
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a file that was replaced or deleted is no damage, and leaves no trace in the list once that is compacted', async () => {
  const dataDir = scratchFolder();
  const folder = await openFolder({ dataDir, env: {} });
  const files = await openFolderFiles(dataDir, folder);
  await Promise.all(['one', 'three', 'eleven'].map((text) => files.put('runs/r/kept', Buffer.from(text))));
  await files.put('runs/r/gone', Buffer.from('secret'));
  await files.delete('runs/r/gone');
  await folder.compact();
  await Promise.all([files.close(), folder.close()]);
  expect(readFileSync(join(dataDir, 'files.list'), 'utf8')).not.toContain('gone');
  await refusalOf(dataDir);
});

test('a store that is removed from under the bot acknowledges nothing more, and is not made anew', async () => {
  const dataDir = scratchFolder();
  const { store, fault, close } = await openFolder({ dataDir, env: {} });
  const state = new StateStore(store.client, store.tables.state, Date.now);
  rmSync(join(dataDir, 'store'), { recursive: true });
  expect(await fault()).toContain('ENOENT');
  for (const sk of ['a', 'b']) await expect(state.put('p', sk, 1)).rejects.toThrow('The store failed');
  await close();
  await expect(refusalOf(dataDir)).rejects.toThrow('store/ is missing');
});
