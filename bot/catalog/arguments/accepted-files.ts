import { isRecord } from '../../is-record.ts';
import { list, say, type Words } from '../../language/line.ts';
import { fileArity, type Input, type JsonSchema } from '../registry/json-schema.ts';
import type { Problem } from './validate.ts';

/** The endings that a file parameter takes, such as `.csv`. Undefined if it takes any. */
export function endingsOf(parameter: JsonSchema): string[] | undefined {
  const accepted = (fileArity(parameter) === 'many' ? parameter.items : parameter)?.['x-accept'];
  return Array.isArray(accepted) ? accepted.map((it) => String(it).toLowerCase().replace(/^\.?/, '.')) : undefined;
}

export function isAccepted(parameter: JsonSchema, name: string): boolean {
  return endingsOf(parameter)?.some((ending) => name.toLowerCase().endsWith(ending)) ?? true;
}

export function describeEndings(parameter: JsonSchema): Words | undefined {
  const endings = endingsOf(parameter);
  return endings && list('or', [endings.length > 1 && list('comma', endings.slice(0, -1)), endings.at(-1)]);
}

/** One problem for each parameter that was given a file of a kind that it does not take. */
export function unacceptedFiles({ properties = {} }: JsonSchema, input: Input): Problem[] {
  return Object.entries(properties).flatMap(([field, parameter]) => {
    // A table's rows may have a column called `name`.
    const names = [input[field]].flat().flatMap((it) => (isRecord(it) && 'sha256' in it ? [String(it.name)] : []));
    const wrong = names.filter((name) => !isAccepted(parameter, name));
    const message = say('invalid.wrongFile', { field, endings: describeEndings(parameter) ?? '', files: wrong });
    return wrong.length > 0 ? [{ field, message, missing: false }] : [];
  });
}
