import { stringify } from 'yaml';
import { toDeclared } from '../../catalog/declared/declaration.ts';
import { toManifest } from '../../catalog/registry/to-manifest.ts';
import { UsageError } from '../../errors.ts';
import type { Declaration } from '../../skill-api/declaration.ts';
import { authOf } from './auth.ts';
import { type Api, firstParagraph, type Operation, snakeCase } from './document.ts';
import { fieldsOf, type OperationFields } from './operation.ts';
import { requestOf } from './request.ts';

export interface ImportedSkill {
  name: string;
  yaml: string;
  secret?: string;
  /** What of the operation it does not express. */
  notes: string[];
}

/** Throws a `UsageError` or `ManifestError` if the operation cannot be a skill without code. */
export function toSkill(api: Api, operation: Operation, domain: string, baseUrl?: string): ImportedSkill {
  const notes = new Set<string>();
  const note = (text: string): unknown => notes.add(text);
  const fields = fieldsOf(operation);
  const auth = authOf(api, fields, domain, note);
  const isAuth = (parameter: { in: string; name: string }): boolean =>
    auth !== undefined && 'name' in auth && auth.type === parameter.in && auth.name === parameter.name;
  const request = requestOf({ ...fields, parameters: fields.parameters.filter((each) => !isAuth(each)) }, note);

  const { method, summary } = operation;
  const declaration = withoutEmpty({
    version: '1.0.0',
    description: firstParagraph(fields.description) || summary || `Sends ${method} ${operation.path} to ${api.title}.`,
    examples: summary ? [summary] : [],
    input: { type: 'object', ...withoutEmpty(request.input) },
    sensitive: Object.entries(request.input.properties).flatMap(([name, { format }]) =>
      format === 'password' ? name : [],
    ),
    http: withoutEmpty({
      method,
      url: serverOf(fields, baseUrl) + pathOf(operation, request.path),
      query: request.query,
      headers: request.header,
      body: request.body,
      form: request.form,
      auth,
    }),
  });
  const name = snakeCase(operation.id).replace(/^(?![a-z])/, 'operation_');
  // What is written must load.
  toManifest(domain, name, { ...toDeclared(declaration).fields, output: {} } as Declaration);
  const yaml = stringify(declaration, { aliasDuplicateObjects: false, lineWidth: 120 });
  return { name, yaml, secret: auth?.secret, notes: [...notes] };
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
function pathOf({ path }: Operation, placeholders: Record<string, string>): string {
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
