import { isRecord } from '../../is-record.ts';
import type { JsonSchema } from '../registry/json-schema.ts';
import { ManifestError } from '../registry/manifest-error.ts';
import { type Place, referencesIn, soleReference } from './placeholders.ts';

/** The names of the parameters that are a file or a list of files. */
export function fileParameters({ properties = {} }: JsonSchema): string[] {
  return Object.keys(properties).filter((name) => isFile(properties[name]) || isFile(properties[name]?.items));
}

export function isFile(schema: unknown): boolean {
  return isRecord(schema) && (schema.type === 'file' || schema.type === 'table');
}

/** A file's content has only two places to go. Anywhere else, the server would get our record of it. */
export function checkFilePlaces(places: Place[], input: JsonSchema): void {
  const files = fileParameters(input);
  for (const { field, text } of places) {
    const name = referencesIn(text).find((reference) => files.includes(reference));
    if (!name) continue;
    const isBody = /^http(\.undo)?\.body$/.test(field) && isFile(input.properties?.[name]);
    if (soleReference(text) && (isBody || /^http(\.undo)?\.multipart\./.test(field))) continue;
    const fix = `One file can be the whole of http.body, and any can be a field of http.multipart. Its name is {{ ${name}.name }}.`;
    throw new ManifestError(field, `{{ ${name} }} is a file, which cannot go here. ${fix}`);
  }
}
