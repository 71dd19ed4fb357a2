import { isRecord, type JsonSchema } from '../registry/json-schema.ts';
import { expressionsIn, readingOf, references } from './expressions.ts';
import type { Place, Report } from './read-file.ts';
import { ANYTHING, closedObject, describeShape, formsOf, shapeAt, unionOf } from './shapes.ts';
import { suggestion } from './suggestion.ts';

/** The shape of each name that an expression can start with. It mirrors `scopeFor` in runs/scope.ts. */
export type Scope = Record<string, JsonSchema>;

const TEXT = { type: 'string' };

export const RUN_SHAPE = closedObject({
  ...Object.fromEntries(['id', 'user', 'channel', 'thread', 'timezone', 'date', 'started_at'].map((it) => [it, TEXT])),
  ok: { type: 'boolean' },
});

export function stepShape(output: JsonSchema): JsonSchema {
  return closedObject({ output, status: TEXT, message: TEXT });
}

const ONLY_IN_FOR_EACH = 'is only set in the if, input and fallback of a step with for_each.';
const OUT_OF_SCOPE = new Map([
  ['steps', 'Variables and the lock are worked out before any step runs, so they cannot read steps.'],
  ['item', `item ${ONLY_IN_FOR_EACH}`],
  ['index', `index ${ONLY_IN_FOR_EACH}`],
]);

/** Reports each path in a value's expressions that leads nowhere, or to something sensitive. */
export function checkReferences(value: unknown, scope: Scope, place: Place, report: Report): void {
  for (const [at, text] of expressionsIn(value, place)) {
    for (const path of references(text)) {
      const found = follow(path, scope);
      if (typeof found === 'function') report(at, found);
      else if (isSensitive(found)) {
        report(at, `${path.join('.')} is sensitive. It can only be the whole value of a skill's sensitive parameter.`);
      }
    }
  }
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
  if (reading === 'text') return TEXT;
  const found = reading === 'computed' ? ANYTHING : follow(reading, scope);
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
