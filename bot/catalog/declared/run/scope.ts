import { isRecord } from '../../../is-record.ts';
import { type Call, SkillError } from '../../../skill-api/define-skill.ts';
import { requiredSetting } from '../../../skill-api/settings.ts';
import type { Input } from '../../registry/json-schema.ts';
import { PLACEHOLDER, soleReference, valueAt } from '../placeholders.ts';

/** Gives the value of a reference, or undefined. */
export type Scope = (reference: string) => unknown;

export function scopeOf(input: Input, call: Call, output?: unknown): Scope {
  return (reference) => {
    if (reference.startsWith('env.')) return requiredSetting(call, reference.slice('env.'.length));
    return valueAt(reference.includes('.') ? { ...input, context: call.context, output } : input, reference);
  };
}

/** Fills each placeholder once, so a value that looks like a placeholder stays text. */
export function fillText(text: string, scope: Scope, encode: (value: string) => string = String): string {
  return text.replace(PLACEHOLDER, (_match, reference: string) => encode(textOf(scope(reference), reference)));
}

/** Fills a structure before it is serialised, so no value can add to it. Entries whose value is absent are dropped. */
export function fillValue(value: unknown, scope: Scope): unknown {
  if (Array.isArray(value)) return value.map((item) => fillValue(item, scope)).filter((item) => item !== undefined);
  if (isRecord(value)) {
    const entries = Object.entries(value).map(([key, item]) => [key, fillValue(item, scope)]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  }
  if (typeof value !== 'string') return value;
  const reference = soleReference(value);
  if (!reference) return fillText(value, scope);
  const found = scope(reference);
  // An undo that lost its id might act on everything.
  if (reference.startsWith('output.') && (found ?? null) === null) throw noValue(reference);
  return found;
}

export function textOf(value: unknown, name: string): string {
  if (value === undefined || value === null) throw noValue(name);
  if (typeof value === 'object') throw new SkillError(400, `${name} must be text or a number, so nothing was sent.`);
  // The round trip mends half a surrogate pair, on which a URL encoder would throw.
  return Buffer.from(String(value)).toString();
}

function noValue(name: string): SkillError {
  return new SkillError(400, `${name} has no value, so nothing was sent.`);
}
