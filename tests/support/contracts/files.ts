import { randomBytes, randomUUID } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import type { FileStore } from '../../../bot/store/files/file-store.ts';

/** What every `FileStore` guarantees. */
export function fileStoreContract(open: () => Promise<FileStore & { close?(): Promise<void> }>): void {
  let files: Awaited<ReturnType<typeof open>>;
  let base: string;
  beforeAll(async () => {
    files = await open();
  });
  afterAll(() => files.close?.());
  beforeEach(() => {
    base = randomUUID();
  });

  async function listed(prefix: string) {
    const keys = [];
    for await (const key of files.list(prefix)) keys.push(key);
    return keys.sort();
  }

  test('bytes come back as they were last put, until they are deleted', async () => {
    const key = `${base}/a/b`;
    for (const bytes of [randomBytes(1000), Buffer.alloc(0)]) {
      await files.put(key, bytes);
      expect(await files.get(key)).toEqual(bytes);
    }
    await files.delete(key);
    await files.delete(key);
    expect(await files.get(key)).toBeUndefined();
  });

  test('chunks come back whole, and chunks that fail leave the key as it was', async () => {
    const [key, part] = [`${base}/a`, randomBytes(3_000_000)];
    async function* chunks(count: number, fault?: Error) {
      for (let sent = 0; sent < count; sent++) yield part;
      if (fault) throw fault;
    }
    for (const count of [0, 4]) {
      await files.put(key, chunks(count));
      await expect(files.put(key, chunks(2, new Error('cut off')))).rejects.toThrow('cut off');
      const stored = await files.read(key);
      expect(stored && (await buffer(stored)).equals(Buffer.concat(Array(count).fill(part)))).toBe(true);
    }
  });

  test('a prefix of a key, or a path below one, holds nothing', async () => {
    await files.put(`${base}/a`, Buffer.from('x'));
    for (const key of [base, `${base}/a/b`]) {
      expect(await files.get(key)).toBeUndefined();
      expect(await files.read(key)).toBeUndefined();
      expect((await fetch(await files.signedUrl('GET', key, 60_000))).status).toBe(404);
    }
  });

  test('concurrent writes to one key leave one of them whole', async () => {
    const versions = [1, 2, 3, 4].map((fill) => Buffer.alloc(1_000_000, fill));
    await Promise.all(versions.map((bytes) => files.put(`${base}/a`, bytes)));
    const stored = await files.get(`${base}/a`);
    expect(versions.filter((bytes) => stored?.equals(bytes))).toHaveLength(1);
  });

  test('a listing has every key under its prefix and no other', async () => {
    await Promise.all(['a/1', 'a/b/2', 'ab/3'].map((key) => files.put(`${base}/${key}`, Buffer.from('x'))));
    expect(await listed(`${base}/a/`)).toEqual([`${base}/a/1`, `${base}/a/b/2`]);
    expect(await listed(`${base}/none/`)).toEqual([]);
  });

  test('signed URLs carry a file in and out, whatever its name', async () => {
    const [key, body] = [`${base}/收入 50%+a?b#c&d.csv`, randomBytes(2_000_000)];
    expect((await fetch(await files.signedUrl('PUT', key, 60_000), { method: 'PUT', body })).status).toBe(200);
    expect((await files.get(key))?.equals(body)).toBe(true);
    const response = await fetch(await files.signedUrl('GET', key, 60_000));
    expect(body.equals(Buffer.from(await response.arrayBuffer()))).toBe(true);
  });

  test('a signed URL allows no other method or key, and expires', async () => {
    const [key, otherKey] = [`${base}/a`, `${base}/b`];
    await Promise.all([key, otherKey].map((each) => files.put(each, Buffer.from('kept'))));
    const url = await files.signedUrl('GET', key, 60_000);
    const borrowed = Object.assign(new URL(await files.signedUrl('GET', otherKey, 60_000)), {
      search: new URL(url).search,
    });
    const brief = await files.signedUrl('GET', key, 1000);
    await sleep(2000);

    const responses = await Promise.all([
      fetch(url, { method: 'PUT', body: 'changed' }),
      fetch(url, { method: 'DELETE' }),
      fetch(await files.signedUrl('PUT', key, 60_000)),
      fetch(borrowed),
      fetch(brief),
    ]);
    expect(responses.map(({ status }) => status)).toEqual(Array(5).fill(403));
    expect(await (await fetch(url)).text()).toBe('kept');
  });
}
