import { isOfType, rulesOf, toInputSchema } from './input-schema.ts';
import { leaveOut } from './inputs.ts';
import type { Note, Parameter } from './operation.ts';
import { gistOf } from './prose.ts';
import { type Request, styleOf } from './request.ts';

/** Makes an input of a parameter. Throws if it is required and cannot be sent. */
export function addParameter(request: Request, parameter: Parameter, note: Note): void {
  const { name, in: place, content } = parameter;
  const required = parameter.required || place === 'path';
  const given = parameter.schema ?? Object.values(content ?? {})[0]?.schema;
  const schema = toInputSchema(given, note);
  const usual = schema.const ?? (schema.enum?.length === 1 ? schema.enum[0] : rulesOf(given).default);
  if (place === 'header' && setOwnHeader(request, name, usual)) return;
  const isStructured = content !== undefined || isOfType(schema, 'object') || isOfType(schema.items, 'object');
  const isPrefixed = parameter.style === 'label' || parameter.style === 'matrix';
  if (place === 'cookie' || isPrefixed || (place !== 'query' && isStructured)) {
    leaveOut(`the ${place} parameter ${name}, which a skill without code cannot send`, required, note);
    return;
  }
  const style = content ? 'json' : styleOf(parameter, schema, 'fields');
  if (place === 'query' && style) request.styles[name] = style;
  const description = gistOf(parameter.description) || schema.description;
  const isPreset = required && usual !== undefined && usual !== null && typeof usual !== 'object';
  const input = { ...schema, ...(description && { description }), ...(isPreset && { default: usual }) };
  request[place][name] = request.inputs.add(name, place, input, required && !isPreset);
}

/** Sets a header that nobody should be asked for, and says whether this is one. */
function setOwnHeader({ header }: Request, name: string, usual: unknown): boolean {
  if (/^(x-)?idempotency-key$/i.test(name)) header[name] = '{{ context.idempotency_key }}';
  // OpenAPI says to ignore Accept, but an API may take its version from it.
  if (/^accept$/i.test(name) && typeof usual === 'string') header[name] = usual;
  return /^(accept|content-type|(x-)?idempotency-key)$/i.test(name);
}
