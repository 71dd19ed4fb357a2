import type { Style } from '../../catalog/declared/fields.ts';
import type { JsonSchema } from '../../catalog/registry/json-schema.ts';
import { isOfType } from './input-schema.ts';
import { Inputs } from './inputs.ts';
import type { Parameter } from './operation.ts';

export type Placeholders = Record<string, string>;

/** Where each parameter goes, by the API's own name for it. */
export interface Request {
  inputs: Inputs;
  path: Placeholders;
  query: Placeholders;
  header: Placeholders;
  styles: Record<string, Style>;
  body?: Placeholders | string;
  form?: Placeholders;
  multipart?: Placeholders;
}

export function emptyRequest(): Request {
  return { inputs: new Inputs(), path: {}, query: {}, header: {}, styles: {} };
}

/** How a list or an object is written in a query or a form. `ofObjects` is what an exploded object means there. */
export function styleOf(
  { style, explode = (style ?? 'form') === 'form' }: Pick<Parameter, 'style' | 'explode'>,
  schema: JsonSchema,
  ofObjects: Style,
): Style | undefined {
  const isObject = isOfType(schema, 'object');
  if (!isObject && !isOfType(schema, 'array')) return undefined;
  if (style === 'deepObject' || isOfType(schema.items, 'object')) return 'brackets';
  if (explode) return isObject ? ofObjects : undefined;
  return style === 'pipeDelimited' ? 'pipe' : style === 'spaceDelimited' ? 'space' : 'comma';
}
