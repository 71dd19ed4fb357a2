import type { FileRef } from '../../skill-api/protocol.ts';
import { filesIn } from '../../store/files/run-files.ts';
import { fileArity, type Input, type JsonSchema } from '../registry/json-schema.ts';
import { isTable } from '../registry/table-parameter.ts';
import { endingsOf, isAccepted } from './accepted-files.ts';

export interface FileParameter {
  name: string;
  many: boolean;
  required: boolean;
  takesAny: boolean;
  accepts(file: FileRef): boolean;
}

/**
 * Fills unset file parameters from the files that the input does not use yet, by `x-accept` and then in order.
 * A parameter for one file stays unset if taking the first would pass over another that nothing else can take.
 */
export function assignFiles(schema: JsonSchema, input: Input, files: FileRef[]): Input {
  const used = new Set(filesIn(input).map(({ id }) => id));
  let free = files.filter(({ id }) => !used.has(id));
  const choices = (parameter: FileParameter): number => free.filter(parameter.accepts).length;
  // A parameter that takes anything, or a whole list, chooses last.
  const turn = ({ required, many, takesAny }: FileParameter): number =>
    (required ? 0 : 4) + (many ? 2 : 0) + Number(takesAny);
  const open = unsetFileParameters(schema, input)
    .filter(({ name }) => wantsAttachments(schema.properties?.[name], input))
    .sort((a, b) => turn(a) - turn(b) || choices(a) - choices(b));

  const taken = new Map<FileParameter, FileRef[]>();
  for (const parameter of open) {
    const chosen = free.filter(parameter.accepts).slice(0, parameter.many ? undefined : 1);
    if (chosen.length > 0) taken.set(parameter, chosen);
    free = free.filter((file) => !chosen.includes(file));
  }
  const assigned = [...taken]
    .filter(([parameter]) => choices(parameter) === 0)
    .map(([{ name, many }, chosen]) => [name, many ? chosen : chosen[0]]);
  return { ...input, ...Object.fromEntries(assigned) };
}

/** `x-attach-when` lists the values that other parameters must have, with null for one that is absent. */
function wantsAttachments(property: JsonSchema | undefined, input: Input): boolean {
  const conditions = Object.entries(property?.['x-attach-when'] ?? {});
  return conditions.every(([name, values]) => [values].flat().includes(input[name] ?? null));
}

export function unsetFileParameters(schema: JsonSchema, input: Input): FileParameter[] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, property]) => {
    const arity = fileArity(property);
    const value = input[name] ?? [];
    // An earlier step that found no rows must not be replaced by whichever file is at hand.
    const isEmptyTable = isTable(property) && Array.isArray(input[name]);
    if (!arity || !Array.isArray(value) || value.length > 0 || isEmptyTable) return [];
    const accepts = (file: FileRef): boolean => isAccepted(property, file.name);
    const required = schema.required?.includes(name) ?? false;
    return [{ name, many: arity === 'many', required, takesAny: !endingsOf(property), accepts }];
  });
}
