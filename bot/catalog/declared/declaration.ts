import { z } from 'zod';
import { isRecord } from '../../is-record.ts';
import { declarationSchema } from '../../skill-api/declaration.ts';
import type { JsonSchema } from '../registry/json-schema.ts';
import { ManifestError } from '../registry/manifest-error.ts';
import { parseField } from '../registry/parse-field.ts';
import { checkHttp, effectOf } from './check-http.ts';
import { checkReferences } from './check-references.ts';
import { checkSql } from './check-sql.ts';
import { authsOf, type HttpFields, httpSchema, type SqlFields, sqlSchema } from './fields.ts';

type Fields = Record<string, unknown>;

/** A manifest's fields with all that can be inferred. They are checked later, like any skill's. */
export type Inferred = Fields & { input: JsonSchema };

export type Declared = { fields: Inferred; http: HttpFields } | { fields: Inferred; sql: SqlFields };

const NOT_DECLARED = {
  command: 'is for a skill that is a program. Remove it, or remove http and sql.',
  output: 'is fixed for a skill without code. Remove it.',
  no_effect_when: 'does not apply, since the method or query is always the same. Remove it.',
};

const inputSchema = z.looseObject({
  properties: z.record(z.string(), z.looseObject({})).default({}),
  required: z.array(z.string()).optional(),
});

/** Reads a skill.yaml that has `http` or `sql`. Throws a `ManifestError` for the first fault. */
export function toDeclared({ http, sql, ...given }: Fields): Declared {
  if (http !== undefined && sql !== undefined) throw new ManifestError('sql', 'cannot go with http. Make two skills.');
  for (const [field, fix] of Object.entries(NOT_DECLARED)) {
    if (field in given) throw new ManifestError(field, fix);
  }
  return http === undefined
    ? sqlSkill(parseField('sql', sqlSchema, sql), given)
    : httpSkill(parseField('http', httpSchema, http), given);
}

function httpSkill(http: HttpFields, given: Fields): Declared {
  const input = inputOf(given);
  const isInVpc = isRecord(given.uses) && given.uses.network === 'vpc';
  const settings = checkReferences(
    checkHttp(http, isInVpc, isRecord(given.uses) && given.uses.connection !== undefined),
    input,
  );
  const secrets = authsOf(http).map(({ secret }) => secret);
  const reach = reachOf(given, 'internet', secrets, settings);
  return {
    http,
    fields: { ...DEFAULTS, max_files: 1, ...given, ...reach, input, effect: effectOf(http, given.effect) },
  };
}

function sqlSkill(sql: SqlFields, given: Fields): Declared {
  if ((given.effect ?? 'none') !== 'none') throw new ManifestError('effect', 'is always none for a query. Remove it.');
  const input = inputOf(given);
  const reach = reachOf(given, 'vpc', [sql.secret], checkReferences(checkSql(sql), input));
  return { sql, fields: { ...DEFAULTS, ...given, ...reach, input, effect: 'none', packages: ['pg'] } };
}

const DEFAULTS = { memory_mb: 256, max_files: 0 };

function inputOf(given: Fields): JsonSchema {
  const input = parseField('input', inputSchema, given.input ?? {});
  const stray = Object.keys(input).find((key) => isRecord(input[key]) && 'type' in input[key] && key !== 'properties');
  if (stray && stray !== 'additionalProperties')
    throw new ManifestError(`input.${stray}`, 'belongs under input.properties.');
  return { type: 'object', additionalProperties: false, ...input };
}

function reachOf(given: Fields, usualNetwork: string, secrets: string[], settings: string[]): Fields {
  const uses = parseField('uses', declarationSchema.shape.uses, given.uses);
  const network = isRecord(given.uses) && given.uses.network ? uses.network : usualNetwork;
  if (network === 'none') throw new ManifestError('uses.network', 'is none, but the skill calls a server. Remove it.');
  return {
    uses: { ...uses, network, secrets: union(uses.secrets, secrets), env: union(uses.env, settings) },
    requires: given.requires ?? [...secrets, ...settings],
  };
}

function union(first: string[], second: string[]): string[] {
  return [...new Set([...first, ...second])];
}
