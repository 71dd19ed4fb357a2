import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { messageOf, UsageError } from '../../errors.ts';
import { type Config, configSchema } from './config.ts';

/** Reads `skillhand.yaml`. A fault stops the bot, since a rule that is quietly dropped could open what it closed. */
export function loadConfig(dir: string): Config {
  const file = join(dir, 'skillhand.yaml');
  let given: unknown;
  try {
    given = existsSync(file) ? parse(readFileSync(file, 'utf8')) : undefined;
  } catch (error) {
    throw new UsageError(`${file}: ${messageOf(error)}`);
  }
  const { data, error } = configSchema.safeParse(given ?? {});
  if (data) return data;
  throw new UsageError(
    error.issues
      .map(({ path, message }) => `${file}: ${[path.join('.'), message].filter(Boolean).join(': ')}`)
      .join('\n'),
  );
}
