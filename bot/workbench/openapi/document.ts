import { readFile } from 'node:fs/promises';
import { dereference } from '@apidevtools/json-schema-ref-parser';
import { parse } from 'yaml';
import { z } from 'zod';
import { messageOf, UsageError } from '../../errors.ts';
import { isRecord } from '../../is-record.ts';
import { readText } from '../../skill-api/text.ts';
import { snakeCase } from './names.ts';
import { gistOf } from './prose.ts';

const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options', 'trace'];

const documentSchema = z.object({
  openapi: z.coerce.string().regex(/^3(\.[01](\.|$)|$)/),
  info: z.object({ title: z.unknown() }).partial().default({}),
  servers: z.unknown().optional(),
  security: z.unknown().optional(),
  paths: z.record(z.string(), z.unknown()).default({}),
  components: z.object({ securitySchemes: z.record(z.string(), z.unknown()).default({}) }).prefault({}),
});

/** One method of one path. */
export interface Operation {
  /** Its operationId, or else one made from the method and path. */
  id: string;
  method: string;
  path: string;
  summary: string;
  /** As in the file, with what it inherits from its path and the document. Checked only if it is imported. */
  fields: Record<string, unknown>;
}

export interface Api {
  title: string;
  operations: Operation[];
  securitySchemes: Record<string, unknown>;
  /** The code page that the file was taken to be in, if it is not Unicode. */
  guess?: string;
}

/** Reads an OpenAPI 3.0 or 3.1 file, in JSON or YAML. A `$ref` to another file or an address is left as it is. */
export async function readApi(file: string): Promise<Api> {
  const { document, guess } = await load(file);
  const parsed = documentSchema.safeParse(document);
  if (!parsed.success) {
    const field = parsed.error.issues[0]?.path.join('.') || 'openapi';
    throw new UsageError(`${file} is not OpenAPI 3.0 or 3.1: see its field ${field}. Convert a Swagger 2 file first.`);
  }
  const { info, servers, security, paths, components } = parsed.data;
  const operations = Object.entries(paths).flatMap(([path, item]) =>
    isRecord(item) ? operationsOf(path, item, { servers: item.servers ?? servers, security }) : [],
  );
  return { title: gistOf(info.title), operations, securitySchemes: components.securitySchemes, guess };
}

async function load(file: string): Promise<{ document: unknown; guess?: string }> {
  try {
    const { text, guess } = await readText(await readFile(file), { name: 'It' });
    if (!text.trim()) throw new Error('It is empty.');
    // YAML's parser reads JSON too, but takes seconds over a large file.
    const document: unknown = /\.json$/i.test(file)
      ? JSON.parse(text)
      : parse(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
    if (isRecord(document)) await dereference(document, { resolve: { external: false, file: false, http: false } });
    return { document, guess };
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error).replace(/:?\n.*/s, '')}`);
  }
}

function operationsOf(path: string, item: Record<string, unknown>, inherited: object): Operation[] {
  return METHODS.flatMap((method) => {
    const own = item[method];
    if (!isRecord(own)) return [];
    const parameters = [item.parameters ?? [], own.parameters ?? []].flat();
    return {
      id: String(own.operationId ?? snakeCase(`${method} ${path}`)),
      method: method.toUpperCase(),
      path,
      summary: gistOf(own.summary) || gistOf(own.description),
      fields: { ...inherited, ...own, parameters },
    };
  });
}
