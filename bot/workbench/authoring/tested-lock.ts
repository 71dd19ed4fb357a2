import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Skillhand's own lock file, in `dist/`. npm would not pack it under its usual name. */
export const TESTED_LOCK = 'tested-lock.json';

/**
 * A first lock file for a new repository. npm ignores a dependency's lock file, and would take the latest of everything,
 * which may need a later Node. Starting from this one, it keeps the versions that Skillhand was tested with, and drops
 * what the repository does not need. It would keep an optional peer, so those that are `unwanted` are left out here.
 */
export function firstLock(packageFolder: string, unwanted: string[]): object {
  const tested: { packages: object } = JSON.parse(readFileSync(join(packageFolder, 'dist', TESTED_LOCK), 'utf8'));
  const isWanted = (key: string): boolean => !unwanted.some((name) => `${key}/`.startsWith(`node_modules/${name}/`));
  const kept = Object.entries(tested.packages).filter(([key]) => isWanted(key));
  return { lockfileVersion: 3, requires: true, packages: { ...Object.fromEntries(kept), '': {} } };
}
