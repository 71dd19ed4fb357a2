import { spawnSync } from 'node:child_process';
import { UsageError } from '../../errors.ts';

/** Runs npm, which shows its errors even under `npm run -s`. Returns whether it succeeded. */
export function npm(args: string[], cwd: string): boolean {
  const { status, error } = spawnSync('npm', [...args, '--loglevel=error'], {
    cwd,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (error) throw new UsageError(`npm could not be started (${error.message}). Install it, or add it to PATH.`);
  return status === 0;
}
