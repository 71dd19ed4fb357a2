import { type Context, TypeGuards, toValue, toValueSync } from 'liquidjs';
import { isRecord } from '../../is-record.ts';
import type { Piece } from '../../skill-api/protocol.ts';
import { contextOf, isTrue } from './liquid.ts';
import { type Expression, expressionsOf, hasExpressions, type Loop, type Part, parse } from './parse-text.ts';

/** The loops of one value may together go round this often. */
const MAX_TURNS = 10_000;
/** Within a loop, a part takes about as long as this many characters. */
const PART_WEIGHT = 100;

/** The pieces of what a path reads, where that is itself an author's text. */
type InnerText = (path: unknown[]) => Piece[] | undefined;

interface Evaluation {
  context: Context;
  turns: number;
  mentions: string[];
  inner?: InnerText;
}

/** Replaces the expressions in a JSON value. One whole `{{ }}` keeps its type; what is missing is null. */
export function evaluate(value: unknown, scope: object): unknown {
  const evaluation = { context: contextOf(scope), turns: 0, mentions: [] };

  function fill(written: unknown, isInside: boolean): unknown {
    if (Array.isArray(written)) return written.map((item) => fill(item, true));
    if (isRecord(written)) return Object.fromEntries(Object.entries(written).map(([k, v]) => [k, fill(v, true)]));
    if (typeof written !== 'string') return written;
    const whole = wholeExpression(written);
    if (!whole) return textOf(render(parse(written), evaluation, []));
    const result = resultOf(whole, evaluation);
    // Each copy of a value counts, or variables that repeat each other would double without end.
    if (isInside) evaluation.context.memoryLimit.use(asText(result).length);
    return result;
  }
  return fill(value, false);
}

/** Text for people, with its author's words apart from the values. `mentions` are the expressions that give ids. */
export function piecesOf(text: string, scope: object, mentions: string[] = [], inner?: InnerText): Piece[] {
  return render(parse(text), { context: contextOf(scope), turns: 0, mentions, inner }, []);
}

export function textOf(pieces: Piece[]): string {
  return pieces.map(({ text }) => text).join('');
}

function render(parts: Part[], evaluation: Evaluation, pieces: Piece[]): Piece[] {
  const { context } = evaluation;
  const add = (kind: Piece['kind'], text: string): void => {
    context.memoryLimit.use(text.length);
    pieces.push({ kind, text });
  };
  for (const part of parts) {
    if (evaluation.turns > 0) context.memoryLimit.use(PART_WEIGHT);
    if (typeof part === 'string') add('author', part);
    else if (part.kind === 'loop') renderLoop(part, evaluation, pieces);
    else if (part.kind === 'choice') {
      const chosen = part.branches.find(({ test }) => isTrue(resultOf(test, evaluation)));
      render(chosen?.body ?? part.otherwise, evaluation, pieces);
    } else for (const { kind, text } of piecesOfValue(part, evaluation)) add(kind, text);
  }
  return pieces;
}

function piecesOfValue(expression: Expression, evaluation: Evaluation): Piece[] {
  const { mentions, inner } = evaluation;
  const path = inner && expression.value.filters.length === 0 && startOf(expression);
  const kind = mentions.includes(expression.written) ? 'id' : 'value';
  return (path && inner(path)) || [{ kind, text: asText(resultOf(expression, evaluation)) }];
}

function renderLoop({ variable, list, body, otherwise }: Loop, evaluation: Evaluation, pieces: Piece[]): void {
  const items = resultOf(list, evaluation) ?? [];
  if (!Array.isArray(items)) throw new Error(`${list.written} needs a list, but got ${asText(items).slice(0, 80)}.`);
  evaluation.turns += items.length;
  if (evaluation.turns > MAX_TURNS) throw new Error(`The loops of a text passed their limit of ${MAX_TURNS} turns.`);

  const { length } = items;
  const turn: Record<string, unknown> = { [variable]: null, forloop: null };
  evaluation.context.push(turn);
  for (const [index0, item] of items.entries()) {
    turn[variable] = item;
    turn.forloop = { index: index0 + 1, index0, first: index0 === 0, last: index0 === length - 1, length };
    render(body, evaluation, pieces);
  }
  if (length === 0) render(otherwise, evaluation, pieces);
  evaluation.context.pop();
}

function resultOf({ value }: Expression, { context }: Evaluation): unknown {
  return toValue(toValueSync(value.value(context, true))) ?? null;
}

function wholeExpression(text: string): Expression | undefined {
  const [part, next] = parse(text);
  return typeof part === 'object' && part.kind === 'expression' && next === undefined ? part : undefined;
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
  if (typeof value !== 'string' || !hasExpressions(value)) return [];
  const paths = pathsByText.get(value) ?? expressionsOf(parse(value)).flatMap(outerPaths);
  pathsByText.set(value, paths);
  return paths;
}

/** The same, less those in an expression that says by `default` what to use when they hold nothing. */
export function referencesWithoutDefault(value: unknown): unknown[][] {
  return expressionsIn(value)
    .flatMap(([, text]) => expressionsOf(parse(text)))
    .filter(([expression]) => !expression.value.filters.some(({ name }) => name === 'default'))
    .flatMap(outerPaths);
}

function outerPaths([{ paths }, loops]: [Expression, Loop[]]): unknown[][] {
  return paths.filter(([root]) => !loops.some(({ variable }) => root === variable || root === 'forloop'));
}

/** The steps that a JSON value's expressions read. */
export function referencedSteps(value: unknown): string[] {
  return [...new Set(references(value).flatMap(([root, name]) => (root === 'steps' ? [String(name)] : [])))];
}

/** An `if` as it is written, with or without its braces, as an expression. */
export function conditionOf(written: string | boolean): string {
  const text = String(written).trim();
  return hasExpressions(text) ? text : `{{ ${text} }}`;
}

/** Each text in a JSON value that holds an expression, with the keys that lead to it. */
export function expressionsIn(value: unknown, place: PropertyKey[] = []): [PropertyKey[], string][] {
  if (typeof value === 'string') return hasExpressions(value) ? [[place, value]] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => expressionsIn(item, [...place, key]));
}

/** Whether a string gives text, or else the one expression whose value it is. */
export function readingOf(text: string): 'text' | Expression {
  return wholeExpression(text) ?? 'text';
}

/** The path that an expression starts from, unless it starts from a literal or a comparison. */
export function startOf({ value, paths }: Expression): unknown[] | undefined {
  const [token, other] = value.initial.postfix;
  return !other && TypeGuards.isPropertyAccessToken(token) && !token.variable ? paths[0] : undefined;
}
