import { stringify } from 'yaml';
import { toDeclared } from '../../catalog/declared/declaration.ts';
import { toManifest } from '../../catalog/registry/to-manifest.ts';
import { UsageError } from '../../errors.ts';
import type { Declaration } from '../../skill-api/declaration.ts';
import { authsOf, isCredential } from './auth.ts';
import { addBody, addGetBody } from './body.ts';
import type { Api, Operation } from './document.ts';
import { snakeCase } from './names.ts';
import { fieldsOf, type Note, type OperationFields } from './operation.ts';
import { pagesOf } from './paging.ts';
import { addParameter } from './parameter.ts';
import { gistOf } from './prose.ts';
import { emptyRequest, type Request } from './request.ts';

export interface ImportedSkill {
  name: string;
  yaml: string;
  secrets: string[];
  /** What of the operation it does not express, and what the team should check. */
  notes: string[];
}

const LIMIT = { type: 'integer', minimum: 1, default: 1000, description: 'The most items to return.' };

/** Throws a `UsageError` or `ManifestError` if the operation cannot be a skill without code. */
export function toSkill(api: Api, operation: Operation, domain: string, baseUrl?: string): ImportedSkill {
  const notes = new Set<string>();
  const note: Note = (text) => notes.add(text);
  const { method, summary } = operation;
  const fields = fieldsOf(operation);
  const auths = authsOf(api, fields, domain, note);
  const pages = method === 'GET' ? pagesOf(fields) : undefined;

  const request = emptyRequest();
  for (const parameter of fields.parameters.filter((each) => !isCredential(each, auths))) {
    const first = pages?.taken.get(parameter);
    if (!pages?.taken.has(parameter)) addParameter(request, parameter, note);
    else if (first !== undefined) request.query[parameter.name] = String(first);
  }
  if (fields.requestBody) (/^(GET|HEAD)$/.test(method) ? addGetBody : addBody)(request, fields.requestBody, note);
  const paging = pages && { ...pages.paging, max_items: request.inputs.add('limit', 'list', LIMIT, false) };
  if (paging)
    note(`It reads every page, by ${paging.parameter ?? 'its link to the next'}, up to ${LIMIT.default} items.`);

  const url = serverOf(fields, baseUrl) + pathOf(operation, request);
  const { properties, required, aliases } = request.inputs;
  const { query, header: headers, body, form, multipart, styles } = request;
  const [auth, extra_auth] = auths;
  const declaration = withoutEmpty({
    version: '1.0.0',
    description:
      gistOf(fields.description) || summary || `Sends ${method} ${operation.path} to ${api.title || 'the API'}.`,
    examples: summary ? [summary] : [],
    input: { type: 'object', ...withoutEmpty({ properties, required }) },
    aliases,
    sensitive: Object.keys(properties).filter((name) => properties[name]?.format === 'password'),
    http: withoutEmpty({
      method,
      url,
      query,
      headers,
      body,
      form,
      multipart,
      styles,
      auth,
      extra_auth,
      result: pages?.result,
      paging,
    }),
  });
  const name = snakeCase(operation.id).replace(/^(?![a-z])/, 'operation_');
  const yaml = stringify(declaration, { aliasDuplicateObjects: false, lineWidth: 120 });
  // What is written must load.
  toManifest(domain, name, { ...toDeclared(declaration).fields, output: {} } as Declaration);
  return { name, yaml, secrets: auths.map(({ secret }) => secret), notes: [...notes] };
}

function serverOf({ servers: [server] }: OperationFields, given: string | undefined): string {
  const listed = server?.url.replace(/\{(.+?)\}/g, (blank, name: string) => server.variables[name]?.default ?? blank);
  const url = given ?? listed ?? '';
  if (/^https?:\/\/[^{}]+$/.test(url)) return url.replace(/\/+$/, '');
  throw new UsageError(
    `It has no full server address. Give one, as in --base-url https://api.example.com${given ? '' : url}`,
  );
}

/** Only declared parameters are filled, so that a file cannot write a placeholder of its own. */
function pathOf(operation: Operation, { path: placeholders, query }: Request): string {
  // Files add a fragment or a fixed query to a path, to give one method several operations.
  const [path = '', search] = operation.path.replace(/#.*/, '').split('?');
  for (const [name, value] of new URLSearchParams(search)) if (!value.includes('{')) query[name] ??= value;
  if (!path.startsWith('/')) throw new UsageError(`Its path ${path} does not start with a slash.`);
  return path.replace(/\{([^}]*)\}/g, (_blank, name: string) => {
    if (Object.hasOwn(placeholders, name)) return String(placeholders[name]);
    throw new UsageError(`Its path has {${name}}, which is not among its parameters.`);
  });
}

function withoutEmpty(fields: object): Record<string, unknown> {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));
}
