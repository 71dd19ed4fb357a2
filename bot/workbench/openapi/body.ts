import type { JsonSchema } from '../../catalog/registry/json-schema.ts';
import { rulesOf, toInputSchema } from './input-schema.ts';
import { leaveOut } from './inputs.ts';
import type { Note, OperationFields } from './operation.ts';
import { type Placeholders, type Request, styleOf } from './request.ts';

type Body = NonNullable<OperationFields['requestBody']>;

/** In order of preference. Any other body is sent from a file. */
const BODY_TYPES = {
  json: /^application\/json\b/,
  vendorJson: /\+json\b/,
  form: /x-www-form-urlencoded/,
  multipart: /^multipart\/form-data/,
};

/** A GET has no body. A file that gives it a form means its query. */
export function addGetBody(request: Request, { content, required }: Body, note: Note): void {
  const [type = '', media] = Object.entries(content)[0] ?? [];
  if (BODY_TYPES.form.test(type)) Object.assign(request.query, formFields(request, media, note));
  else leaveOut(`its ${type} body, which a GET cannot have`, required, note);
}

/** Makes an input of each top-level field, or of the whole. Throws if it is required and cannot be sent. */
export function addBody(request: Request, { content, required }: Body, note: Note): void {
  const types = Object.keys(content);
  const [type] = [...Object.values(BODY_TYPES).flatMap((kind) => types.filter((each) => kind.test(each))), ...types];
  if (type === undefined) return;
  const media = content[type];
  const isAnyType = type.includes('*');
  if (BODY_TYPES.form.test(type) || BODY_TYPES.multipart.test(type)) {
    const fields = formFields(request, media, note, BODY_TYPES.multipart.test(type));
    if (Object.keys(fields).length > 0) request[BODY_TYPES.form.test(type) ? 'form' : 'multipart'] = fields;
    else if (required) leaveOut(`its ${type} body, whose fields the file does not list`, required, note);
    return;
  }
  if (!isAnyType && !BODY_TYPES.json.test(type)) request.header['Content-Type'] = type;
  if (isBinary(media?.schema) || !(/json/.test(type) || (isAnyType && rulesOf(media?.schema).type))) {
    request.body = request.inputs.add(
      'file',
      'body',
      { type: 'file', description: `The file to send, as ${type}.` },
      required,
    );
    return;
  }
  const schema = toInputSchema(media?.schema, note);
  const fields = schema.anyOf ? [] : Object.entries(schema.properties ?? {});
  const add = ([name, field]: [string, JsonSchema]): string[] => [
    name,
    request.inputs.add(name, 'body', field, schema.required?.includes(name) ?? false),
  ];
  request.body =
    fields.length > 0 ? Object.fromEntries(fields.map(add)) : request.inputs.add('body', 'body', schema, required);
}

function formFields(
  request: Request,
  media: Body['content'][string] | undefined,
  note: Note,
  isMultipart = false,
): Placeholders {
  const schema = toInputSchema(media?.schema, note);
  const given: Record<string, unknown> = Object(rulesOf(media?.schema).properties);
  const placeholders: Placeholders = {};
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    const isRequired = schema.required?.includes(name) ?? false;
    const style = styleOf(media?.encoding?.[name] ?? {}, field, 'brackets');
    if (isMultipart && style === 'brackets') {
      leaveOut(`the nested multipart field ${name}`, isRequired, note);
      continue;
    }
    if (style && !isMultipart) request.styles[name] = style;
    const file = isBinary(given[name])
      ? { type: 'file' }
      : isBinary(rulesOf(given[name]).items) && { type: 'array', items: { type: 'file' } };
    const input = isMultipart && file ? { ...file, description: field.description } : field;
    placeholders[name] = request.inputs.add(name, 'body', input, isRequired);
  }
  return placeholders;
}

function isBinary(schema: unknown): boolean {
  const { type, format, contentMediaType, contentEncoding } = rulesOf(schema);
  return format === 'binary' || type === 'file' || Boolean(contentMediaType && !contentEncoding);
}
