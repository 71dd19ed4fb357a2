import { type FSWatcher, readdirSync, realpathSync, statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { INCIDENTAL_NAME } from './fingerprint.ts';

const WATCHED_FOLDERS = ['skills', 'templates'];
const QUIET_MS = 100;

/**
 * Calls `onChange` once after each burst of changes to skills/, templates/ or skillhand.yaml, and never while an
 * earlier call is still running. Watching goes on after an error. Returns a function that stops watching.
 */
export function watchFolder(
  dir: string,
  onChange: () => unknown,
  onError: (error: unknown) => void = console.error,
): () => void {
  let watchers: FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;
  let reloading: Promise<unknown> = Promise.resolve();
  let stopped = false;

  function noticed(): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      reloading = reloading.then(reload).catch(onError);
    }, QUIET_MS).unref();
  }

  async function reload(): Promise<void> {
    if (stopped) return;
    watchAll();
    await onChange();
  }

  function watchOne(folder: string, matters: (name: string) => boolean): void {
    const watcher = watch(folder, { persistent: false }, (_event, name) => {
      if (name === null || matters(name)) noticed();
    });
    watchers.push(watcher.on('error', noticed));
  }

  // Node's recursive watch would take in node_modules, and on Linux it loses a file that an editor saves by rename.
  function watchTree(folder: string, seen: Set<string>): void {
    try {
      if (!statSync(folder).isDirectory() || seen.has(realpathSync(folder))) return;
      seen.add(realpathSync(folder));
      watchOne(folder, (name) => !INCIDENTAL_NAME.test(name));
      for (const name of readdirSync(folder)) {
        if (!INCIDENTAL_NAME.test(name)) watchTree(join(folder, name), seen);
      }
    } catch (error) {
      // The watcher of its parent will notice if it comes back.
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') onError(error);
    }
  }

  function watchAll(): void {
    const earlier = watchers;
    watchers = [];
    if (statSync(dir, { throwIfNoEntry: false })) {
      watchOne(dir, (name) => name === 'skillhand.yaml' || WATCHED_FOLDERS.includes(name));
    }
    for (const name of WATCHED_FOLDERS) watchTree(join(dir, name), new Set());
    for (const watcher of earlier) watcher.close();
  }

  watchAll();
  return () => {
    stopped = true;
    clearTimeout(timer);
    for (const watcher of watchers) watcher.close();
  };
}
