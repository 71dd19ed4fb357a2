import { TypeGuards, type Value } from 'liquidjs';
import { isRecord } from '../../is-record.ts';
import type { JsonSchema } from '../registry/json-schema.ts';
import { expressionsIn, readingOf, startOf } from './expressions.ts';
import { type Expression, expressionsOf, type Loop, parse } from './parse-text.ts';
import type { Place, Report } from './read-file.ts';
import { ANYTHING, closedObject, couldFit, describeShape, formsOf, shapeAt, unionOf } from './shapes.ts';
import { suggestion } from './suggestion.ts';

/** The shape of each name that an expression can start with. It mirrors `scopeFor` in engine/decide/scope.ts. */
export type Scope = Record<string, JsonSchema>;

export const TEXT = { type: 'string' };
const [COUNT, FLAG] = [{ type: 'integer' }, { type: 'boolean' }];
export const USER = { ...TEXT, 'x-slack': 'user' };

export const RUN_SHAPE = closedObject({
  ...Object.fromEntries(['id', 'thread', 'timezone', 'date', 'started_at'].map((it) => [it, TEXT])),
  user: USER,
  channel: { ...TEXT, 'x-slack': 'channel' },
  ok: FLAG,
});

const FORLOOP_SHAPE = closedObject({ index: COUNT, index0: COUNT, length: COUNT, first: FLAG, last: FLAG });
/** Filters that give some of a list's items as they are. */
const SELECTING = new Set(['where', 'reject', 'sort', 'reverse', 'slice', 'uniq', 'compact']);

const ONLY_IN_FOR_EACH = 'is only set in the if, input and fallback of a step with for_each.';
const OUT_OF_SCOPE = new Map([
  ['steps', 'Variables and the lock are worked out before any step runs, so they cannot read steps.'],
  ['item', `item ${ONLY_IN_FOR_EACH}`],
  ['index', `index ${ONLY_IN_FOR_EACH}`],
  ['output', "output is only set in until. Another step's is steps.NAME.output."],
]);

/** Reports each path in a value's expressions that leads nowhere, or to something sensitive. */
export function checkReferences(value: unknown, scope: Scope, place: Place, report: Report): void {
  for (const [at, text] of expressionsIn(value, place)) {
    for (const [expression, loops] of expressionsOf(parse(text))) {
      const inner = scopeWithin(loops, scope);
      if (expression.itemName) checkList(expression, inner, at, report);
      for (const path of expression.paths) checkPath(path, inner, at, report);
    }
  }
}

function checkList(list: Expression, scope: Scope, place: Place, report: Report): void {
  const { itemName, written } = list;
  const shape = shapeOfExpression(list, scope);
  if (!couldFit(shape, { type: 'array' })) report(place, `${written} needs a list, not ${describeShape(shape)}.`);
  if (itemName === 'steps' || itemName === 'run') report(place, `"${itemName}" is reserved. Name the item otherwise.`);
}

function checkPath(path: unknown[], scope: Scope, place: Place, report: Report): void {
  const found = follow(path, scope);
  if (typeof found === 'function') report(place, found);
  else if (isSensitive(found)) {
    report(place, `${path.join('.')} is sensitive. It can only be the whole value of a skill's sensitive parameter.`);
  }
}

function scopeWithin(loops: Loop[], outermost: Scope): Scope {
  const scope = { ...outermost };
  for (const { variable, list } of loops) {
    const items = isSelection(list.value) ? shapeAt(shapeAtPath(list.paths[0], scope), 0) : undefined;
    Object.assign(scope, { [variable]: items ?? ANYTHING, forloop: FORLOOP_SHAPE });
  }
  return scope;
}

/** A path, of whose items only some filters pick. */
function isSelection({ initial, filters }: { initial: Value['initial']; filters: { name: string }[] }): boolean {
  const [token, other] = initial.postfix;
  if (other || !filters.every(({ name }) => SELECTING.has(name))) return false;
  return TypeGuards.isFilteredValueToken(token) ? isSelection(token) : TypeGuards.isPropertyAccessToken(token);
}

/** The expressions in these texts that give a user or a channel. Undefined if there are none. */
export function mentionsIn(texts: unknown[], scope: Scope): string[] | undefined {
  const isId = ([expression, loops]: [Expression, Loop[]]): boolean =>
    namesSomeone(shapeOfExpression(expression, scopeWithin(loops, scope)));
  const all = expressionsIn(texts).flatMap(([, text]) => expressionsOf(parse(text)));
  // Two loops may use one name for different things.
  const untyped = new Set(all.filter((it) => !isId(it)).map(([{ written }]) => written));
  const typed = new Set(all.map(([{ written }]) => written).filter((written) => !untyped.has(written)));
  return typed.size > 0 ? [...typed] : undefined;
}

function namesSomeone(shape: JsonSchema): boolean {
  const forms = formsOf(shape);
  return forms.length > 0 && forms.every((form) => form['x-slack'] === 'user' || form['x-slack'] === 'channel');
}

/** Whether a value is one bare `{{ path }}` to something sensitive. */
export function isSensitiveValue(value: unknown, scope: Scope): boolean {
  return typeof value === 'string' && shapeOf(value, scope).writeOnly === true;
}

/** What a value will be, once its expressions are replaced. */
export function shapeOf(value: unknown, scope: Scope): JsonSchema {
  if (Array.isArray(value)) return { type: 'array', items: unionOf(value.map((item) => shapeOf(item, scope))) };
  if (isRecord(value)) {
    return closedObject(Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shapeOf(item, scope)])));
  }
  if (value === null || value === undefined) return ANYTHING;
  if (typeof value !== 'string') return { type: typeof value };

  const reading = readingOf(value);
  return reading === 'text' ? TEXT : shapeOfExpression(reading, scope);
}

/** What a filter gives is not known, except that a person with another as the default is still a person. */
function shapeOfExpression(expression: Expression, scope: Scope): JsonSchema {
  const { value, paths } = expression;
  const shape = shapeAtPath(startOf(expression), scope);
  if (value.filters.length === 0) return shape;
  const isChoice = value.filters.every(({ name }) => name === 'default');
  return isChoice && paths.every((path) => namesSomeone(shapeAtPath(path, scope))) ? shape : ANYTHING;
}

function shapeAtPath(path: unknown[] | undefined, scope: Scope): JsonSchema {
  const found = path ? follow(path, scope) : ANYTHING;
  return typeof found === 'function' ? ANYTHING : found;
}

/** The shape at the end of a path, or a function that words why there is none. */
function follow(path: unknown[], scope: Scope): JsonSchema | (() => string) {
  const [root, ...keys] = path;
  const name = String(root);
  let shape = Object.hasOwn(scope, name) ? scope[name] : undefined;
  if (!shape) {
    const unknown = `There is no parameter or earlier variable "${name}".`;
    return () => OUT_OF_SCOPE.get(name) ?? `${unknown} ${suggestion(name, Object.keys(scope))}`;
  }
  if (root === 'steps') {
    const steps = shape.properties ?? {};
    const [step] = keys;
    if (typeof step !== 'string') return () => 'Name the step outright, as in steps.NAME.output.';
    if (!Object.hasOwn(steps, step)) return () => `There is no step "${step}". ${suggestion(step, Object.keys(steps))}`;
  }
  for (const [index, key] of keys.entries()) {
    const parent: JsonSchema = shape;
    if (parent.writeOnly)
      return () => `${path.slice(0, index + 1).join('.')} is sensitive, so its parts cannot be read.`;
    shape = shapeAt(parent, key);
    if (!shape) return () => missingField(path.slice(0, index + 1).join('.'), parent, String(key));
  }
  return shape;
}

function missingField(parentPath: string, parent: JsonSchema, key: string): string {
  const forms = formsOf(parent);
  const fields = [...new Set(forms.flatMap((form) => Object.keys(form.properties ?? {})))];
  if (forms.some((form) => form.type === 'object')) return `${parentPath} has no "${key}". ${suggestion(key, fields)}`;
  const hint = forms.some((form) => form.type === 'array')
    ? ` For each item's, write ${parentPath} | map: '${key}'.`
    : '';
  return `${parentPath} is ${describeShape(parent)}, and has no "${key}".${hint}`;
}

/** An answer is sensitive, and so is the output that holds it. */
function isSensitive(shape: JsonSchema): boolean {
  const { value, output } = shape.properties ?? {};
  return [shape, value, output?.properties?.value].some((part) => part?.writeOnly === true);
}
