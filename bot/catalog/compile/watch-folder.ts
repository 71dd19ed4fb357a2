import { relative, sep } from 'node:path';
import { watch } from 'chokidar';
import { INCIDENTAL_NAME } from './fingerprint.ts';

const WATCHED = ['skills', 'templates', 'skillhand.yaml'];
const QUIET_MS = 100;

/**
 * Calls `onChange` once after each burst of changes to skills/, templates/ or skillhand.yaml, and never while an
 * earlier call is still running. Watching goes on after an error. Resolves to a function that stops it.
 */
export async function watchFolder(
  dir: string,
  onChange: () => unknown,
  onError: (error: unknown) => void,
): Promise<() => Promise<void>> {
  let timer: NodeJS.Timeout | undefined;
  let reloading: Promise<unknown> = Promise.resolve();
  const ignored = (path: string): boolean => {
    const [top, ...names] = relative(dir, path).split(sep);
    return Boolean(top) && (!WATCHED.includes(top as string) || names.some((name) => INCIDENTAL_NAME.test(name)));
  };
  const watcher = watch(dir, { ignored, ignoreInitial: true }).on('error', onError);
  watcher.on('all', () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      reloading = reloading.then(() => watcher.closed || onChange()).catch(onError);
    }, QUIET_MS).unref();
  });
  await new Promise<void>((resolve) => watcher.once('ready', resolve));
  return () => watcher.close();
}
