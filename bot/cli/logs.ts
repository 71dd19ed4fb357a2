import { type Logger, pino } from 'pino';
import { UsageError } from '../errors.ts';
import type { Env } from '../homes/local/settings.ts';

const MAX_WAITING_BYTES = 16 * 1024 * 1024;

/** One JSON object a line. Each line about a run has its id under `run`. */
export function serverLog(env: Env): Logger {
  // The log may lie on the disk that is full. Its lines then wait, up to a limit, and the bot goes on.
  const destination = pino.destination({ fd: 1, sync: true, maxLength: MAX_WAITING_BYTES });
  destination.on('error', () => {}).on('drop', () => destination.write(''));
  return pino({ level: levelOf(env, 'info'), base: undefined }, destination);
}

/** For a person at a terminal: warnings in words, unless SKILLHAND_LOG asks for the structured log. */
export function commandLog(env: Env, fallback = 'error'): Logger {
  if (env.SKILLHAND_LOG) return pino({ level: levelOf(env, fallback), base: undefined }, process.stderr);
  const write = (line: string): void => {
    const { msg, run, reason, err } = JSON.parse(line);
    process.stderr.write(`${[run, msg, reason ?? err?.message].filter(Boolean).join(': ')}\n`);
  };
  return pino({ level: fallback }, { write });
}

function levelOf({ SKILLHAND_LOG: level }: Env, fallback: string): string {
  if (!level || level === 'silent' || level in pino.levels.values) return level || fallback;
  throw new UsageError(`SKILLHAND_LOG is "${level}". Set it to debug, info, warn, error or silent.`);
}
