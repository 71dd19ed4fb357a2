import { z } from 'zod';
import { fileArity, type Input, type JsonSchema } from '../catalog/registry/json-schema.ts';
import { isTable } from '../catalog/registry/table-parameter.ts';
import { UsageError } from '../errors.ts';
import type { Operations } from '../operations/front-door.ts';
import type { GivenFile } from '../operations/starting.ts';

const name = z.string().min(1).max(255);
/** A file in a result may be given back as it came. */
const fileSchema = z.union([
  z.strictObject({ name, text: z.string() }),
  z.strictObject({ name, base64: z.base64() }),
  z.strictObject({ id: z.string(), name: z.string().optional(), size: z.number().optional() }),
]);

/** Takes the files out of a call's arguments. A table that is given as rows stays a value. */
export async function readArguments(
  operations: Operations,
  { properties = {} }: JsonSchema,
  given: Input,
): Promise<{ values: Input; files: GivenFile[] }> {
  const files: GivenFile[] = [];
  const values = { ...given };
  for (const [parameter, schema] of Object.entries(properties)) {
    const value = given[parameter];
    if (!fileArity(schema) || value === undefined || value === null) continue;
    const items = [value].flat();
    const areRows = Array.isArray(value) && (isTable(schema) || (isTable(schema.items) && items.every(Array.isArray)));
    if (areRows) continue;
    for (const item of items) files.push(await readFile(operations, parameter, item));
    delete values[parameter];
  }
  return { values, files };
}

async function readFile(operations: Operations, parameter: string, value: unknown): Promise<GivenFile> {
  const { data } = fileSchema.safeParse(value);
  if (!data) {
    const forms = '{"name", "text"}, {"name", "base64"}, or {"id"} from an earlier result';
    throw new UsageError(`${parameter} takes a file, as ${forms}. Skillhand cannot read your paths.`);
  }
  if ('id' in data) return { parameter, file: await operations.madeFile(data.id) };
  return {
    parameter,
    name: data.name,
    content: new Blob(['text' in data ? data.text : Buffer.from(data.base64, 'base64')]),
  };
}
