import type { JsonSchema } from '../../catalog/registry/json-schema.ts';
import { UsageError } from '../../errors.ts';
import { parameterName } from './names.ts';
import type { Note } from './operation.ts';

const TIME = /date|time|(?<![a-z])(at|day|start|end)|since|created|updated|sent/i;

/** A skill's parameters, as they are gathered from an operation's parameters and body. */
export class Inputs {
  readonly properties: Record<string, JsonSchema> = {};
  readonly required: string[] = [];
  readonly aliases: Record<string, string[]> = {};
  readonly #places = new Map<string, string>();

  /** Returns its placeholder. `place` tells it from an earlier one of the same name. */
  add(apiName: string, place: string, schema: JsonSchema, isRequired: boolean): string {
    const base = parameterName(apiName, TIME.test(`${apiName} ${schema.format} ${schema.description}`));
    const stem = (this.#places.get(base) ?? place) === place ? base : `${place}_${base}`;
    let name = stem;
    for (let copy = 2; this.#places.has(name); copy++) name = `${stem}_${copy}`;
    this.#places.set(name, place);

    // A name that was more than respelled may no longer say what it meant.
    const isRenamed = name !== base || /[^\w .[\]-]/.test(apiName);
    const description = [schema.description, isRenamed && `Sent as ${apiName} in the ${place}.`]
      .filter(Boolean)
      .join(' ');
    this.properties[name] = description ? { ...schema, description } : schema;
    if (isRequired) this.required.push(name);
    if (name === base && /^\p{L}+$/u.test(apiName) && isRenamed) this.aliases[name] = [apiName];
    return `{{ ${name} }}`;
  }
}

export function leaveOut(what: string, isRequired: boolean, note: Note): void {
  if (isRequired) throw new UsageError(`It needs ${what}. Write this one in code, starting from \`skill new\`.`);
  note(`Left out ${what}.`);
}
