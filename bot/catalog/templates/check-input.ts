import { isRecord } from '../../is-record.ts';
import { describeSchema } from '../arguments/describe-schema.ts';
import { validate } from '../arguments/validate.ts';
import type { Input, JsonSchema } from '../registry/json-schema.ts';
import type { Manifest } from '../registry/manifest.ts';
import { dropsUnlistedNames, type Skill } from '../registry/registry.ts';
import { checkReferences, isSensitiveValue, type Scope, shapeOf } from './check-references.ts';
import { expressionsIn } from './expressions.ts';
import type { Place, Report } from './read-file.ts';
import { couldFit, describeShape, formsOf, itemsOf, propertyOf } from './shapes.ts';
import { suggestion } from './suggestion.ts';

type Signature = Pick<Manifest, 'id' | 'input' | 'sensitive' | 'aliases'>;

/** A skill, or a template that is used in another. */
export type Callee = Skill | { manifest: Signature };

interface Check {
  skill: Callee;
  scope: Scope;
  /** The place of the whole input. */
  place: Place;
  report: Report;
}

/** Checks a call's arguments against its skill, as far as they can be known before the run. */
export function checkInput(input: Input, check: Check): void {
  const { skill, scope, place, report } = check;
  const { manifest } = skill;
  for (const [name, value] of Object.entries(input)) {
    const isPassedWhole = manifest.sensitive.includes(name) && isSensitiveValue(value, scope);
    if (!isPassedWhole) checkReferences(value, scope, [...place, name], report);
  }
  checkFields(input, manifest.input, [], check);
}

function checkFields(fields: Input, schema: JsonSchema, path: Place, check: Check): void {
  const { skill, place, report } = check;
  const { manifest } = skill;
  const dropsOthers =
    'source' in skill && dropsUnlistedNames(skill) && schema.properties && !('additionalProperties' in schema);
  const known = dropsOthers ? { ...schema, additionalProperties: false } : schema;
  const isTop = path.length === 0;
  for (const [name, value] of Object.entries(fields)) {
    const expected = propertyOf(known, name);
    if (!expected) report([...place, ...path, name], unknownField(name, schema, path, manifest));
    // The gate takes a null argument for an absent one.
    else if (value !== null || !isTop) checkValue(value, expected, [...path, name], check);
  }
  for (const name of schema.required ?? []) {
    const expected = schema.properties?.[name] ?? {};
    if (Object.hasOwn(fields, name) || (isTop && expected.default !== undefined)) continue;
    report([...place, ...path], `${manifest.id} needs ${[...path, name].join('.')}: ${describeSchema(expected)}.`);
  }
}

function unknownField(name: string, schema: JsonSchema, path: Place, { id, aliases }: Signature): string {
  const meant = path.length === 0 && Object.keys(aliases).find((own) => aliases[own]?.includes(name));
  const advice = meant ? `Did you mean ${meant}?` : suggestion(name, Object.keys(schema.properties ?? {}));
  return `${id} has no parameter "${[...path, name].join('.')}". ${advice}`;
}

function checkValue(value: unknown, expected: JsonSchema, path: Place, check: Check): void {
  const type = Array.isArray(value) ? 'array' : 'object';
  const [form, rival] = formsOf(expected).filter((it) => it.type === type);
  const soleForm = rival ? undefined : form;
  if (soleForm && isRecord(value)) checkFields(value, soleForm, path, check);
  else if (soleForm && Array.isArray(value) && value.length > 0) {
    for (const [index, item] of value.entries()) checkValue(item, itemsOf(soleForm), [...path, index], check);
  } else if (expressionsIn(value).length === 0) checkLiteral(value, expected, path, check);
  else checkType(value, expected, path, check);
}

function checkLiteral(value: unknown, expected: JsonSchema, path: Place, { skill, place, report }: Check): void {
  // A `$ref` has no meaning outside the whole schema. The gate checks such a value when the step runs.
  const [fault] = JSON.stringify(expected).includes('"$ref"') ? [] : validate(expected, value);
  if (fault) report([...place, ...path], `${skill.manifest.id} does not take this. ${fault.message}`);
}

function checkType(value: unknown, expected: JsonSchema, path: Place, { skill, scope, place, report }: Check): void {
  const given = shapeOf(value, scope);
  if (couldFit(given, expected)) return;
  const [is, takes] = [describeShape(given), describeShape(expected)];
  const difference = is === takes ? ' with other fields' : '';
  report([...place, ...path], `This is ${is}, but ${skill.manifest.id} takes ${takes}${difference}.`);
}
