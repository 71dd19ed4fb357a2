import { assignFiles } from '../../catalog/arguments/assign-files.ts';
import { validate } from '../../catalog/arguments/validate.ts';
import type { Input, JsonSchema } from '../../catalog/registry/json-schema.ts';
import type { RemoteFile } from '../../engine/record/request.ts';

/** The message that a shortcut was used on. */
export interface Source {
  text: string;
  link: string;
  files: RemoteFile[];
}

const TAKES_LINK = /^(thread|link|permalink|(message|thread|slack)_(link|url))$/;
const TAKES_TEXT = /^(text|message|question|body|description|summary)$/;

/** The values that a message suggests, by the names and types of the parameters. */
export function valuesFrom({ properties = {} }: JsonSchema, { text, link }: Source): Input {
  const isFreeText = (name: string): boolean => {
    const { type, format, enum: choices, 'x-slack': picker } = properties[name] ?? {};
    return type === 'string' && !format && !choices && !picker;
  };
  const names = Object.keys(properties).filter(isFreeText);
  const choices = [
    [names.find((name) => TAKES_TEXT.test(name)) ?? names.find((name) => properties[name]?.['x-multiline']), text],
    [names.find((name) => TAKES_LINK.test(name)), link],
    [names.find((name) => name === 'url'), /https?:\/\/\S*[^\s.,;:!?)]/.exec(text)?.[0]],
  ];
  return Object.fromEntries(choices.filter(([name, value]) => name && value));
}

/** The message's files, by the parameter that accepts them. One that fits nowhere is left out. */
export function filesFrom(schema: JsonSchema, { files }: Source): Map<string, RemoteFile[]> {
  const standIns = files.map(({ remote, name }) => ({ id: remote, name, size: 0, sha256: '' }));
  const placed = assignFiles(schema, {}, standIns);
  const faulty = new Set(validate(schema, placed).map(({ field }) => field.split('.')[0]));
  const filesOf = (value: unknown): RemoteFile[] =>
    files.filter((_, index) => [value].flat().includes(standIns[index]));
  return new Map(Object.entries(placed).flatMap(([name, value]) => (faulty.has(name) ? [] : [[name, filesOf(value)]])));
}
