import { isRecord } from '../../is-record.ts';
import type { JsonSchema } from '../registry/json-schema.ts';
import { ManifestError } from '../registry/manifest-error.ts';
import { checkFilePlaces, isFile } from './check-files.ts';
import { CONTEXT_REFERENCES, PLACEHOLDER, type Place, referencesIn, soleReference } from './placeholders.ts';

/** Every text inside a value. */
export function placesIn(field: string, value: unknown): Place[] {
  if (typeof value === 'string') return [{ field, text: value }];
  if (!isRecord(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    if (key.includes('{{'))
      throw new ManifestError(field, `The name ${key} cannot hold a placeholder. Only values can.`);
    return placesIn(`${field}.${key}`, inner);
  });
}

/** Checks that each placeholder will have a value and each parameter a use. Returns the settings that are read. */
export function checkReferences(places: Place[], input: JsonSchema): string[] {
  for (const place of places) {
    if (place.text.replace(PLACEHOLDER, '').includes('{{')) {
      throw new ManifestError(place.field, 'A placeholder is one name, such as {{ id }}, with no filter or operator.');
    }
    for (const reference of referencesIn(place.text)) checkReference(reference, place, input);
  }
  checkFilePlaces(places, input);
  const used = places.flatMap(({ text }) => referencesIn(text));
  const unused = Object.keys(input.properties ?? {}).find(
    (name) => !used.some((reference) => parameterIn(reference, input) === name),
  );
  if (unused) {
    throw new ManifestError(
      `input.properties.${unused}`,
      `is never used. Put {{ ${unused} }} somewhere, or remove it.`,
    );
  }
  return [...new Set(used.flatMap((reference) => /^env\.(\w+)$/.exec(reference)?.[1] ?? []))];
}

function checkReference(reference: string, place: Place, input: JsonSchema): void {
  const { properties = {}, required = [] } = input;
  const name = parameterIn(reference, input);
  const fault = (fix: string): ManifestError => new ManifestError(place.field, `{{ ${reference} }} ${fix}`);
  if (/^env\.\w+$/.test(reference) || CONTEXT_REFERENCES.includes(reference)) return;
  if (/^output\.(status|location|result)(\.|$)/.test(reference) && place.seesOutput) return;
  if (reference.startsWith('output.')) {
    throw fault('is not known here. Only undo and message read output.status, output.location and output.result.');
  }
  if (/^secrets?\./.test(reference)) throw fault('cannot be read. Name the secret under auth.');
  if (!Object.hasOwn(properties, name)) {
    const known = [...Object.keys(properties), 'env.NAME', ...CONTEXT_REFERENCES].join(', ');
    throw fault(`is not a parameter. Add it to input.properties, or use one of: ${known}.`);
  }
  const mayBeAbsent = !required.includes(name) && properties[name]?.default === undefined;
  const canBeLeftOut = place.takesNull || (!place.needsValues && soleReference(place.text) !== undefined);
  if (mayBeAbsent && !canBeLeftOut)
    throw fault('always needs a value here. List it in input.required, or give it a default.');
}

/** `asset.name` reads the parameter `asset`, if that is a file. */
function parameterIn(reference: string, { properties = {} }: JsonSchema): string {
  const name = reference.replace(/\.(name|size|sha256)$/, '');
  return isFile(properties[name]) ? name : reference;
}
