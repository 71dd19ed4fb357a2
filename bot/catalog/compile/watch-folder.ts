import { relative, sep } from 'node:path';
import { watch } from 'chokidar';
import { INCIDENTAL_NAME } from './fingerprint.ts';

const WATCHED = ['skills', 'templates', 'skillhand.yaml', '.env'];
const QUIET_MS = 100;

export interface Watching {
  /** Resolves once every change that has been seen is taken up. */
  settled(): Promise<unknown>;
  close(): Promise<void>;
}

/**
 * Calls `onChange` once after each burst of changes to skills/, templates/, skillhand.yaml or .env, and never while an
 * earlier call is still running. Watching goes on after an error.
 */
export async function watchFolder(
  dir: string,
  onChange: () => unknown,
  onError: (error: unknown) => void,
): Promise<Watching> {
  let timer: NodeJS.Timeout | undefined;
  let reloading: Promise<unknown> = Promise.resolve();
  const ignored = (path: string): boolean => {
    const [top, ...names] = relative(dir, path).split(sep);
    return Boolean(top) && (!WATCHED.includes(top as string) || names.some((name) => INCIDENTAL_NAME.test(name)));
  };
  const watcher = watch(dir, { ignored, ignoreInitial: true }).on('error', onError);
  const settled = (): Promise<unknown> => {
    if (timer) reloading = reloading.then(() => watcher.closed || onChange()).catch(onError);
    clearTimeout(timer);
    timer = undefined;
    return reloading;
  };
  watcher.on('all', () => {
    clearTimeout(timer);
    timer = setTimeout(settled, QUIET_MS).unref();
  });
  await new Promise<void>((resolve) => watcher.once('ready', resolve));
  return { settled, close: () => watcher.close() };
}
