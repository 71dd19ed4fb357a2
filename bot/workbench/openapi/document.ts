import { readFile } from 'node:fs/promises';
import { dereference } from '@apidevtools/json-schema-ref-parser';
import { parse } from 'yaml';
import { z } from 'zod';
import { isRecord } from '../../catalog/registry/json-schema.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { decodeText } from '../../skill-api/text.ts';

const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options', 'trace'];

const documentSchema = z.object({
  openapi: z.coerce.string().regex(/^3(\.[01](\.|$)|$)/),
  info: z.object({ title: z.coerce.string() }).partial().default({}),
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
}

/** Reads an OpenAPI 3.0 or 3.1 file, in JSON or YAML. A `$ref` to another file or an address is left as it is. */
export async function readApi(file: string): Promise<Api> {
  const parsed = documentSchema.safeParse(await load(file));
  if (!parsed.success) {
    const field = parsed.error.issues[0]?.path.join('.') || 'openapi';
    throw new UsageError(`${file} is not OpenAPI 3.0 or 3.1: see its field ${field}. Convert a Swagger 2 file first.`);
  }
  const { info, servers, security, paths, components } = parsed.data;
  const operations = Object.entries(paths).flatMap(([path, item]) =>
    isRecord(item) ? operationsOf(path, item, { servers: item.servers ?? servers, security }) : [],
  );
  return { title: info.title ?? '', operations, securitySchemes: components.securitySchemes };
}

async function load(file: string): Promise<unknown> {
  try {
    const text = await decodeText(await readFile(file), 'It');
    const document: unknown = parse(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
    if (!isRecord(document)) return document;
    return await dereference(document, { resolve: { external: false, file: false, http: false } });
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error).split('\n')[0]}`);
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
      summary: firstParagraph(own.summary ?? own.description),
      fields: { ...inherited, ...own, parameters },
    };
  });
}

/** `getInvoiceByID` and `X-Request-Id` give `get_invoice_by_id` and `x_request_id`. */
export function snakeCase(name: string): string {
  return (name.match(/[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+/g) ?? []).join('_').toLowerCase();
}

/** Descriptions reach the model with every request, so a manual's worth is cut. */
export function firstParagraph(text: unknown): string {
  const [paragraph = ''] = String(text ?? '')
    .trim()
    .split(/\n\s*\n/);
  return paragraph.replace(/\s+/g, ' ').slice(0, 300);
}
