import { isRecord } from '../../../is-record.ts';
import { SkillError } from '../../../skill-api/define-skill.ts';
import type { Style } from '../fields.ts';
import { fillValue, type Scope, textOf } from './scope.ts';

export type Pair = [name: string, value: string];

const SEPARATORS = { comma: ',', pipe: '|', space: ' ' };

/** The names and values of a query or a form. With no style, a list repeats its name. */
export function pairsOf(
  declared: Record<string, unknown> = {},
  scope: Scope,
  styles: Record<string, Style> = {},
): Pair[] {
  return Object.entries(declared).flatMap(([name, template]): Pair[] => {
    const value = fillValue(template, scope);
    const style = Object.hasOwn(styles, name) ? styles[name] : undefined;
    if (value === undefined || value === null) return [];
    if (style === undefined) return repeated(name, value);
    if (style === 'json') return [[name, JSON.stringify(value)]];
    if (style === 'brackets') return bracketed(name, value);
    if (style === 'fields') return fieldsOf(name, value, Object.keys(declared));
    const text = joined(name, value, SEPARATORS[style]);
    return text ? [[name, text]] : [];
  });
}

/** An item that held the separator would arrive as two. An object's names alternate with its values. */
export function joined(name: string, value: unknown, separator: string): string {
  if (typeof value !== 'object') return textOf(value, name);
  const items = repeated(name, isRecord(value) ? Object.entries(value) : value).map(([, text]) => text);
  if (items.some((item) => item.includes(separator))) {
    throw new SkillError(400, `No item of ${name} can hold "${separator}", which separates them, so nothing was sent.`);
  }
  return items.join(separator);
}

function repeated(name: string, value: unknown): Pair[] {
  const items = [value].flat(2).filter((item) => item !== undefined && item !== null);
  return items.map((item) => [name, textOf(item, name)]);
}

function bracketed(name: string, value: unknown): Pair[] {
  if (typeof value !== 'object' || value === null) return repeated(name, value);
  return Object.entries(value).flatMap(([key, inner]) => bracketed(`${name}[${key}]`, inner));
}

function fieldsOf(name: string, value: unknown, declared: string[]): Pair[] {
  if (!isRecord(value)) return repeated(name, value);
  const taken = Object.keys(value).find((key) => key !== name && declared.includes(key));
  if (taken)
    throw new SkillError(400, `${name} cannot hold ${taken}, which the request already has, so nothing was sent.`);
  return Object.entries(value).flatMap(([key, inner]) => (isRecord(inner) ? bracketed : repeated)(key, inner));
}
