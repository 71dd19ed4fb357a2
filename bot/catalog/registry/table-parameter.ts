import { isRecord } from '../../is-record.ts';
import type { Input, JsonSchema } from './json-schema.ts';

export function isTable(schema: JsonSchema | undefined): boolean {
  return schema?.format === 'file' && schema.items !== undefined;
}

/** A list of files is not a table of their names and hashes. */
export function areRows(value: unknown): value is Input[] {
  return Array.isArray(value) && value.every((row) => isRecord(row) && !('sha256' in row && 'id' in row));
}

/** Bare rows, where a list of tables belongs, are one table. */
export function asTables(schema: JsonSchema, value: unknown): unknown {
  return isTable(schema.items) && areRows(value) && value.length > 0 ? [value] : value;
}

/** A copy of an input in which each table that was given as rows is the file that `store` makes of their JSON. */
export async function withRowsAsFiles(
  schema: JsonSchema,
  input: Input,
  store: (json: Uint8Array) => unknown,
): Promise<Input> {
  const convert = async (part: JsonSchema | undefined, value: unknown): Promise<unknown> => {
    const form = part?.anyOf?.find(({ type }) => type !== 'null') ?? part;
    if (!form) return value;
    if (isTable(form)) return Array.isArray(value) ? store(Buffer.from(JSON.stringify(value))) : value;
    const list = asTables(form, value);
    if (Array.isArray(list)) return Promise.all(list.map((item) => convert(form.items, item)));
    const isGroup = isRecord(value) && form.properties && form.format !== 'file';
    return isGroup ? withRowsAsFiles(form, value, store) : value;
  };
  const converted = { ...input };
  for (const [name, part] of Object.entries(schema.properties ?? {})) {
    if (Object.hasOwn(input, name)) converted[name] = await convert(part, input[name]);
  }
  return converted;
}
