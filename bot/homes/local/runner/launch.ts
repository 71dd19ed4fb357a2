import { basename, join } from 'node:path';
import { packageRoot } from '../../../package-root.ts';

/** What a shell exits with when it cannot run the program. */
export const LAUNCH_FAULTS: Record<number, string> = { 126: 'EACCES', 127: 'ENOENT' };

/**
 * The command line that runs a skill deaf to SIGTERM. A service manager sends that to every process at once, and a call
 * in flight must be left to finish. The bot, or its watchdog, ends the process with SIGKILL.
 */
export function launchOf([program = '', ...args]: string[]): [program: string, args: string[]] {
  if (program === process.execPath || basename(program) === 'node') {
    return [program, ['--require', join(packageRoot(), 'bot/homes/local/runner/outlast-stop.cjs'), ...args]];
  }
  return ['/bin/sh', ['-c', 'trap "" TERM; unset PWD; exec "$0" "$@"', program, ...args]];
}
