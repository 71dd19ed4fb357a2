import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { packageRoot } from '../../../bot/package-root.ts';

/** An empty bot folder that lasts for the test, and an environment that holds nothing of the machine's own. */
export function botFolder(settings: Record<string, string> = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'skillhand-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const cacheDir = join(packageRoot(), 'node_modules', '.cache', 'skillhand-tests');
  return {
    dir,
    env: {
      PATH: process.env.PATH,
      SKILLHAND_DIR: dir,
      SKILLHAND_CACHE_DIR: cacheDir,
      SKILLHAND_EMBEDDINGS: 'off',
      ...settings,
    },
  };
}

export function modelSettings({ url }: { url: string }) {
  return { OPENAI_BASE_URL: url, SKILLHAND_MODEL: 'scripted' };
}
