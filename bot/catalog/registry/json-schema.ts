export { isRecord } from '../../is-record.ts';

/** The parts of JSON Schema that Skillhand reads. Validation honours all of the standard. */
export interface JsonSchema {
  type?: string | string[];
  /** `file` marks an object that stands for a stored file. */
  format?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  additionalProperties?: boolean | JsonSchema;
  [keyword: string]: unknown;
}

/** The arguments of a call, by parameter name. */
export type Input = Record<string, unknown>;

/** Whether a parameter takes one file, a list of files, or neither. */
export function fileArity(schema: JsonSchema | undefined): 'one' | 'many' | undefined {
  if (schema?.format === 'file') return 'one';
  return schema?.items?.format === 'file' ? 'many' : undefined;
}
