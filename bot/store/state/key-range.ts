import type { QueryInput } from '@aws-sdk/client-dynamodb';
import { keyPart } from './state-item.ts';

/** Which sort keys a query covers. The limits combine, and keys are ordered by their UTF-8 bytes. */
export interface KeyRange {
  prefix?: string;
  /** The lowest key, inclusive. */
  from?: string;
  /** The highest key, inclusive. */
  to?: string;
  /** An exclusive cursor in the direction of travel: the last key of the previous page. */
  after?: string;
  /** Goes from the highest key to the lowest. */
  newestFirst?: boolean;
}

const LAST_CHARACTER = '\u{10FFFF}';

/** The key condition for a range, with `after` itself still in it. Undefined if no key can match. */
export function keyCondition(
  pk: string,
  { prefix, from, to, after, newestFirst }: KeyRange,
): Pick<QueryInput, 'KeyConditionExpression' | 'ExpressionAttributeValues'> | undefined {
  const low = ordered([prefix, from, newestFirst ? undefined : after]).at(-1);
  const high = ordered([prefix && prefix + LAST_CHARACTER, to, newestFirst ? after : undefined]).at(0);
  if (low && high && byBytes(low, high) > 0) return undefined;

  let expression = 'pk = :pk';
  if (low && high) expression += ' AND sk BETWEEN :low AND :high';
  else if (low) expression += ' AND sk >= :low';
  else if (high) expression += ' AND sk <= :high';
  return {
    KeyConditionExpression: expression,
    ExpressionAttributeValues: {
      ':pk': keyPart('pk', pk),
      ...(low && { ':low': keyPart('sk', low) }),
      ...(high && { ':high': keyPart('sk', high) }),
    },
  };
}

function ordered(limits: (string | undefined)[]): string[] {
  return limits.filter((limit): limit is string => Boolean(limit)).sort(byBytes);
}

function byBytes(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
