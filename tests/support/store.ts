import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type LocalStore, openLocalStore } from '../../bot/homes/local/store/index.ts';

/** The real one-machine store in a temporary folder, which `close` removes. */
export async function testStore(): Promise<LocalStore & { dir: string }> {
  const dir = await mkdtemp(join(tmpdir(), 'skillhand-store-'));
  const store = await openLocalStore(dir);
  return {
    ...store,
    dir,
    async close() {
      await store.close();
      await rm(dir, { recursive: true, force: true });
    },
  };
}
