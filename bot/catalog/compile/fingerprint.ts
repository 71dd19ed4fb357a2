import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Names that tools and editors leave behind, and that say nothing of a skill. */
export const INCIDENTAL_NAME = /^\.|^(node_modules|__pycache__|venv)$|~$/;

/** Every file in a skill's folder, since its code may read any of them. */
export function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !INCIDENTAL_NAME.test(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesIn(path);
      return statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : [];
    })
    .sort();
}

export function hashOf(parts: (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex').slice(0, 24);
}

/** Changes when any of the files is written, replaced, created or removed, and reads none of them. */
export function stampOf(paths: string[]): { stamp: string; changedAtMs: number } {
  const stats = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return {
    stamp: hashOf([...paths, ...stats.map((file) => `${file?.ino} ${file?.size} ${file?.mtimeMs} ${file?.ctimeMs}`)]),
    changedAtMs: stats.reduce((latest, file) => Math.max(latest, file?.ctimeMs ?? 0), 0),
  };
}
