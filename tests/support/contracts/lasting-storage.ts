import { expect, test } from 'vitest';
import { clearChannel, type LastingStorage } from '../../../bot/operations/audit/lasting-storage.ts';

type Put = (domain: string, channel: string, key: string) => Promise<unknown>;

export function lastingStorageContract(open: () => Promise<{ storage: LastingStorage; put: Put }>) {
  test("the keeper finds every domain's and channel's storage, and clears one channel and no other", async () => {
    const { storage, put } = await open();
    expect(await storage.domains()).toEqual([]);
    for (const domain of ['files', 'knowledge']) {
      for (const channel of ['D1', 'D12']) for (const key of ['v1/a', 'v1/kept/r1/b']) await put(domain, channel, key);
    }
    expect(await storage.domains()).toEqual(['files', 'knowledge']);
    const shelf = { domain: 'files', channel: 'D12' };
    expect(await storage.list(shelf, 'v1/kept/')).toMatchObject([
      { key: 'v1/kept/r1/b', modified: expect.any(String) },
    ]);
    await storage.delete(shelf, 'v1/kept/r1/b');

    expect(await clearChannel(storage, 'D1')).toBe(4);
    expect(await storage.channels('knowledge')).toEqual(['D12']);
    expect(await storage.list(shelf, '')).toMatchObject([{ key: 'v1/a' }]);
  });
}
