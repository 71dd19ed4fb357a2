import { Output, TypeGuards, toValue, toValueSync } from 'liquidjs';
import { isRecord } from '../registry/json-schema.ts';
import { contextOf, isTrue, liquid } from './language.ts';

/** Literal text, and the `{{ }}` expressions between. */
type Part = string | Output;

const parsed = new Map<string, Part[]>();

export function parse(text: string): Part[] {
  if (!text.includes('{{')) return [text];
  const parts =
    parsed.get(text) ?? liquid.parse(text).map((part) => (part instanceof Output ? part : part.token.getText()));
  parsed.set(text, parts);
  return parts;
}

/** Replaces the expressions in a JSON value. One whole `{{ }}` keeps its type; what is missing is null. */
export function evaluate(value: unknown, scope: object): unknown {
  const context = contextOf(scope);
  // Each copy of a value counts, or variables that repeat each other would double without end.
  const counted = <Value>(piece: Value): Value => {
    context.memoryLimit.use(asText(piece).length);
    return piece;
  };
  const resultOf = (part: Part): unknown =>
    typeof part === 'string' ? part : (toValue(toValueSync(part.value.value(context, true))) ?? null);

  function fill(written: unknown, isInside: boolean): unknown {
    if (Array.isArray(written)) return written.map((item) => fill(item, true));
    if (isRecord(written)) return Object.fromEntries(Object.entries(written).map(([k, v]) => [k, fill(v, true)]));
    if (typeof written !== 'string') return written;
    const parts = parse(written);
    const [only] = parts;
    if (only === undefined || parts.length > 1) return parts.map((part) => counted(asText(resultOf(part)))).join('');
    return isInside ? counted(resultOf(only)) : resultOf(only);
  }
  return fill(value, false);
}

export function asText(value: unknown): string {
  if (value === null || value === undefined) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export function holds(conditions: string | string[], scope: object): boolean {
  return [conditions].flat().every((condition) => isTrue(evaluate(condition, scope)));
}

const pathsByText = new Map<string, unknown[][]>();

/** The paths that a JSON value's expressions read, such as `['steps', 'find', 'output']`. Throws on bad syntax. */
export function references(value: unknown): unknown[][] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(references);
  if (typeof value !== 'string' || !value.includes('{{')) return [];
  const paths =
    pathsByText.get(value) ?? liquid.globalVariableSegmentsSync(parse(value).filter((part) => part instanceof Output));
  pathsByText.set(value, paths);
  return paths;
}

/** The same, less those in an expression that says by `default` what to use when they hold nothing. */
export function referencesWithoutDefault(value: unknown): unknown[][] {
  return expressionsIn(value)
    .flatMap(([, text]) => parse(text))
    .filter((part) => part instanceof Output && !part.value.filters.some(({ name }) => name === 'default'))
    .flatMap((part) => references((part as Output).token.getText()));
}

/** The steps that a JSON value's expressions read. */
export function referencedSteps(value: unknown): string[] {
  return [...new Set(references(value).flatMap(([root, name]) => (root === 'steps' ? [String(name)] : [])))];
}

/** An `if` as it is written, with or without its braces, as an expression. */
export function conditionOf(written: string | boolean): string {
  const text = String(written).trim();
  return text.includes('{{') ? text : `{{ ${text} }}`;
}

/** Each text in a JSON value that holds an expression, with the keys that lead to it. */
export function expressionsIn(value: unknown, place: PropertyKey[] = []): [PropertyKey[], string][] {
  if (typeof value === 'string') return value.includes('{{') ? [[place, value]] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => expressionsIn(item, [...place, key]));
}

/** Whether a string gives text, a computed value of any type, or just what lies at this path. */
export function readingOf(text: string): 'text' | 'computed' | unknown[] {
  const [part, next] = parse(text);
  if (!(part instanceof Output) || next !== undefined) return 'text';
  const [token, other] = part.value.initial.postfix;
  const isPath =
    !other && part.value.filters.length === 0 && TypeGuards.isPropertyAccessToken(token) && !token.variable;
  return (isPath && references(text)[0]) || 'computed';
}
