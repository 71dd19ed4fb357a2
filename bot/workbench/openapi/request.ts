import type { JsonSchema } from '../../catalog/registry/json-schema.ts';
import { UsageError } from '../../errors.ts';
import { firstParagraph, snakeCase } from './document.ts';
import { toInputSchema } from './input-schema.ts';
import type { OperationFields, Parameter } from './operation.ts';

type Note = (text: string) => void;
type Placeholders = Record<string, string>;

/** Where each parameter goes, by the API's own name for it. */
export interface Request {
  input: { properties: Record<string, JsonSchema>; required: string[] };
  path: Placeholders;
  query: Placeholders;
  header: Placeholders;
  body?: Placeholders | string;
  form?: Placeholders;
}

/** OpenAPI says to ignore parameters with these names. */
const IGNORED_HEADER = /^(accept|content-type|authorization)$/i;
const FORM = 'application/x-www-form-urlencoded';

/** Makes an input of each parameter and top-level body field. Throws if one that is required cannot be sent. */
export function requestOf({ parameters, requestBody }: OperationFields, note: Note): Request {
  const request: Request = { input: { properties: {}, required: [] }, path: {}, query: {}, header: {} };
  // An operation's own parameter comes later, and so replaces its path's.
  for (const parameter of new Map(parameters.map((each) => [`${each.in} ${each.name}`, each])).values()) {
    addParameter(request, parameter, note);
  }
  if (requestBody) addBody(request, requestBody, note);
  return request;
}

function addParameter(request: Request, parameter: Parameter, note: Note): void {
  const { name, in: place, description } = parameter;
  if (place === 'header' && IGNORED_HEADER.test(name)) return;
  if (place === 'header' && /^(x-)?idempotency-key$/i.test(name)) {
    request.header[name] = '{{ context.idempotency_key }}';
    return;
  }
  const required = parameter.required || place === 'path';
  const schema = toInputSchema(parameter.schema, note);
  if (place === 'cookie' || !isPlain(parameter, schema)) {
    leaveOut(
      `the ${place} parameter ${name}, which is not a plain value or a repeated query parameter`,
      required,
      note,
    );
    return;
  }
  if (description) schema.description = firstParagraph(description);
  request[place][name] = addInput(request, name, schema, required);
}

function isPlain({ in: place, style, explode, schema: given }: Parameter, schema: JsonSchema): boolean {
  if (given === undefined || (style && style !== 'form' && style !== 'simple')) return false;
  if (!isOfType(schema, 'array')) return !isOfType(schema, 'object');
  return place !== 'path' && !isOfType(schema.items, 'object') && (place === 'header' || explode !== false);
}

function addBody(
  request: Request,
  { content, required }: NonNullable<OperationFields['requestBody']>,
  note: Note,
): void {
  const types = Object.keys(content);
  const json = types.find((type) => /^application\/json\b/.test(type)) ?? types.find((type) => type.endsWith('+json'));
  const type = json ?? types.find((each) => each.startsWith(FORM));
  const schema = toInputSchema(content[type ?? '']?.schema, note);
  const fields = schema.anyOf ? [] : Object.entries(schema.properties ?? {});
  if (!type || (!json && fields.length === 0)) {
    leaveOut(`its ${types.join(' or ')} body`, required, note);
    return;
  }
  if (type.endsWith('+json')) request.header['Content-Type'] = type;
  if (fields.length === 0) {
    request.body = addInput(request, 'body', schema, required);
    return;
  }
  const placeholders: Placeholders = {};
  for (const [name, field] of fields) {
    const isRequired = schema.required?.includes(name) ?? false;
    if (!json && isOfType(field.items ?? field, 'object')) leaveOut(`the nested form field ${name}`, isRequired, note);
    else placeholders[name] = addInput(request, name, field, isRequired);
  }
  request[json ? 'body' : 'form'] = placeholders;
}

/** Returns its placeholder. */
function addInput({ input }: Request, apiName: string, schema: JsonSchema, isRequired: boolean): string {
  const base = snakeCase(apiName).replace(/^(?![a-z])/, 'field_');
  let name = base;
  for (let copy = 2; Object.hasOwn(input.properties, name); copy++) name = `${base}_${copy}`;
  input.properties[name] = schema;
  if (isRequired) input.required.push(name);
  return `{{ ${name} }}`;
}

function leaveOut(what: string, isRequired: boolean, note: Note): void {
  if (isRequired) throw new UsageError(`It needs ${what}. Write this one in code, starting from \`skill new\`.`);
  note(`Left out ${what}.`);
}

function isOfType(schema: JsonSchema | undefined, type: string): boolean {
  return [schema?.type].flat().includes(type);
}
