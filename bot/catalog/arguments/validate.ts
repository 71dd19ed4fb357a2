import { Ajv2020, type ErrorObject } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { isRecord } from '../../is-record.ts';
import { say, type Words } from '../../language/line.ts';
import type { JsonSchema } from '../registry/json-schema.ts';
import { describeSchema } from './describe-schema.ts';
import { withinTime } from './time-limit.ts';

export interface Problem {
  /** A dotted path, such as `filters.0.column`. Empty for the value as a whole. */
  field: string;
  /** Names the field and what it accepts. It never repeats the value, which may be private. */
  message: Words;
  missing: boolean;
}

const ajv = new Ajv2020({
  strict: false,
  allErrors: true,
  verbose: true,
  ownProperties: true,
  addUsedSchema: false,
  logger: false,
  // A schema is checked where it is declared. Compiling the rules for that would cost every start 40 ms.
  validateSchema: false,
  code: { optimize: false },
});
formats.default(ajv);
ajv.addFormat('file', true);

/** By content, since a schema that is read from the journal is a new object each time. */
const validators = new Map<string, Validator>();

type Validator = (value: unknown) => ErrorObject[] | undefined;

/** The keywords that run a regular expression. */
const MAY_BACKTRACK = /"pattern(Properties)?":|"format":"(?!file")/;
const LIMIT_MS = 100;
/** A large value gets more time, at a small share of ajv's usual pace. */
const CHARACTERS_PER_MS = 5_000;
const TOO_SLOW = say('invalid.tooSlow');

/** One problem for each field that breaks the schema. Throws only if the schema itself is wrong. */
export function validate(schema: JsonSchema, value: unknown): Problem[] {
  const errors = validatorFor(schema)(value);
  if (!errors) return [{ field: '', message: TOO_SLOW, missing: false }];
  const problems = new Map<string, Problem>();
  // A union's own error follows those of its branches, and so replaces them.
  for (const problem of errors.filter(({ keyword }) => keyword !== 'if').map(problemOf)) {
    problems.set(problem.field, problem);
  }
  return [...problems.values()];
}

function validatorFor(schema: JsonSchema): Validator {
  const key = JSON.stringify(schema);
  const validator = validators.get(key) ?? compile(schema, MAY_BACKTRACK.test(key));
  validators.set(key, validator);
  return validator;
}

function compile({ $schema: _dialect, ...rules }: JsonSchema, mayBacktrack: boolean): Validator {
  const check = ajv.compile(rules);
  const errorsOf = (value: unknown): ErrorObject[] => (check(value) ? [] : (check.errors ?? []));
  if (!mayBacktrack) return errorsOf;
  return (value) =>
    withinTime(LIMIT_MS + JSON.stringify(value ?? null).length / CHARACTERS_PER_MS, () => errorsOf(value));
}

function problemOf({ keyword, instancePath, params, parentSchema, message }: ErrorObject): Problem {
  const path = instancePath.split('/').slice(1);
  const fieldOf = (...more: string[]): string =>
    [...path.map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~')), ...more].join('.');
  const schema: JsonSchema = isRecord(parentSchema) ? parentSchema : {};

  if (typeof params.missingProperty === 'string') {
    const field = fieldOf(params.missingProperty);
    const accepted = describeSchema(schema.properties?.[params.missingProperty] ?? {});
    return { field, message: say('invalid.required', { field, accepts: accepted }), missing: true };
  }
  if (keyword === 'additionalProperties') {
    const field = fieldOf(params.additionalProperty);
    const known = Object.keys(schema.properties ?? {});
    return {
      field,
      message: say('invalid.unknownField', { field, known: known.length > 0 ? known : say('form.none') }),
      missing: false,
    };
  }
  const field = fieldOf();
  const what = field || say('invalid.theValue');
  const fault = DESCRIBED.test(keyword)
    ? say('invalid.mustBe', { what, accepts: describeSchema(schema) })
    : say('invalid.breaksRule', { what, rule: message ?? keyword });
  return { field, message: fault, missing: false };
}

const DESCRIBED = /^(type|enum|const|format|pattern|anyOf|(min|max)(imum|Length|Items)|exclusiveM\w+)$/;
