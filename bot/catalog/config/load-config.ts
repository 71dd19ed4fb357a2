import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LineCounter, parse, parseDocument } from 'yaml';
import { messageOf, UsageError } from '../../errors.ts';
import { describeProblem, type Problem } from '../registry/registry.ts';
import { offsetOf, type Place } from '../templates/read-file.ts';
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
  const faults = error.issues.map((issue): [Place, string] => [
    [...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])],
    issue.message,
  ]);
  throw new UsageError(configProblems(dir, faults).map(describeProblem).join('\n'));
}

/** Gives each fault its line in `skillhand.yaml`. */
export function configProblems(dir: string, faults: [Place, string][]): Problem[] {
  if (faults.length === 0) return [];
  const file = join(dir, 'skillhand.yaml');
  const lineCounter = new LineCounter();
  const document = parseDocument(existsSync(file) ? readFileSync(file, 'utf8') : '', { lineCounter });
  return faults.map(([place, message]) => ({
    file,
    line: lineCounter.linePos(offsetOf(document, place)).line,
    field: place.join('.') || undefined,
    message,
  }));
}
