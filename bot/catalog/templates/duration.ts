import ms, { type StringValue } from 'ms';
import { asText } from './expressions.ts';

/** A bare number is refused, since its unit would be a guess. */
export function durationMs(value: unknown): number {
  const parsed = typeof value === 'string' && /[a-z]$/i.test(value) ? ms(value as StringValue) : undefined;
  if (parsed === undefined || !(parsed >= 0))
    throw new Error(`"${asText(value)}" is not a duration, such as 30s or 2h.`);
  return parsed;
}

/** A wait that is repeated, or that a person must answer within. */
export function intervalMs(value: unknown): number {
  const parsed = durationMs(value);
  if (parsed < 1_000) throw new Error(`"${asText(value)}" is too short. The least is 1s.`);
  return parsed;
}
