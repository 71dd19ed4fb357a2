import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openFolderFiles } from '../../../bot/homes/local/folder-files.ts';
import { fileStoreContract } from '../../support/contracts/files.ts';
import { scratchFolder } from './scratch-folder.ts';

describe('files in a folder', () =>
  fileStoreContract(async () => {
    const dir = await mkdtemp(join(tmpdir(), 'skillhand-files-'));
    const files = await openFolderFiles(dir);
    return { ...files, close: () => files.close().then(() => rm(dir, { recursive: true })) };
  }));

async function open() {
  const dir = scratchFolder();
  const files = await openFolderFiles(dir, { maxUploadBytes: 1000 });
  onTestFinished(() => files.close());
  return { files, unfinished: () => readdir(join(dir, 'unfinished-files')) };
}

test.each(['', '../format-version', 'a/../../b', '/a', 'a//b', 'a/', './a', '..\\a', 'a\0'])(
  'the key %j is refused',
  async (key) => {
    const { files } = await open();
    const uses = [
      () => files.put(key, Buffer.from('x')),
      () => files.get(key),
      () => files.delete(key),
      () => files.list(`${key}/`)[Symbol.asyncIterator]().next(),
      () => files.signedUrl('GET', key, 1000),
    ];
    for (const use of uses) await expect(use()).rejects.toThrow('plain relative path');
  },
);

test('an upload past the limit is refused, with or without a stated length, and changes nothing', async () => {
  const { files, unfinished } = await open();
  const url = await files.signedUrl('PUT', 'a', 60_000);
  const upload = async (body: RequestInit['body']) =>
    (await fetch(url, { method: 'PUT', body, duplex: 'half' })).status;
  expect(await upload(Buffer.alloc(1000))).toBe(200);
  expect(await upload(Buffer.alloc(1001))).toBe(413);
  expect(await upload(new Blob([Buffer.alloc(3_000_000)]).stream())).toBe(413);
  expect(await files.get('a')).toHaveLength(1000);
  expect(await unfinished()).toEqual([]);
});

test('an upload that breaks off leaves nothing', async () => {
  const { files, unfinished } = await open();
  const upload = request(await files.signedUrl('PUT', 'a', 60_000), { method: 'PUT' }).on('error', () => {});
  upload.write('half');
  await vi.waitFor(async () => expect(await unfinished()).toHaveLength(1), 30_000);
  upload.destroy();
  await vi.waitFor(async () => expect(await unfinished()).toEqual([]), 30_000);
  expect(await files.get('a')).toBeUndefined();
});
