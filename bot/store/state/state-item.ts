/**
 * An item of the state table:
 *
 *   pk, sk      its key
 *   v           the version of this format
 *   rev         the nonces of its latest writes, newest first, so that a writer can tell whether its own got through
 *   data        the value, as JSON
 *   expires_ms  when it starts to read as absent, if ever
 *   ttl         the same time in whole seconds, for DynamoDB's own clean-up
 */
import { randomBytes } from 'node:crypto';
import type { AttributeValue } from '@aws-sdk/client-dynamodb';
import { TTL_ATTRIBUTE } from './tables.ts';

export type Attributes = Record<string, AttributeValue>;

export interface StateItem {
  sk: string;
  nonces: string[];
  data: string;
  expiresAt?: number;
}

const REMEMBERED_WRITES = 16;

const FORMAT_VERSION = '1';
const MAX_KEY_BYTES = { pk: 2048, sk: 1024 };
/** DynamoDB's 400 KB, less room for the key and the other attributes. */
const MAX_DATA_BYTES = 396 * 1024;

export function keyOf(pk: string, sk: string): Attributes {
  return { pk: keyPart('pk', pk), sk: keyPart('sk', sk) };
}

export function keyPart(name: 'pk' | 'sk', text: string): AttributeValue {
  const bytes = Buffer.byteLength(text);
  if (bytes > 0 && bytes <= MAX_KEY_BYTES[name]) return { S: text };
  throw new RangeError(`A state key's ${name} must have 1 to ${MAX_KEY_BYTES[name]} bytes, and this has ${bytes}.`);
}

/** The item that holds `value` and follows the writes in `earlier`. */
export function newItem(sk: string, value: unknown, expiresAt?: number, earlier: string[] = []): StateItem {
  const data: string | undefined = JSON.stringify(value);
  if (data === undefined) throw new TypeError(`The state value for ${sk} is not JSON. To remove it, use delete.`);
  const bytes = Buffer.byteLength(data);
  if (bytes > MAX_DATA_BYTES) {
    throw new RangeError(`The state value for ${sk} has ${bytes} bytes, over the limit of ${MAX_DATA_BYTES}.`);
  }
  const nonces = [randomBytes(9).toString('base64url'), ...earlier].slice(0, REMEMBERED_WRITES);
  return { sk, nonces, data, expiresAt };
}

export function revOf({ nonces }: StateItem): AttributeValue {
  return { S: nonces.join(' ') };
}

export function encodeItem(pk: string, item: StateItem): Attributes {
  const attributes = { ...keyOf(pk, item.sk), v: { N: FORMAT_VERSION }, rev: revOf(item), data: { S: item.data } };
  if (item.expiresAt === undefined) return attributes;
  const seconds = Math.ceil(item.expiresAt / 1000);
  return { ...attributes, expires_ms: { N: String(item.expiresAt) }, [TTL_ATTRIBUTE]: { N: String(seconds) } };
}

export function decodeItem({ pk, sk, v, rev, data, expires_ms }: Attributes): StateItem {
  if (v?.N !== FORMAT_VERSION || !sk?.S || !rev?.S || !data?.S) {
    throw new Error(`The state item ${pk?.S} ${sk?.S} has format ${v?.N}, which needs a newer Skillhand.`);
  }
  return { sk: sk.S, nonces: rev.S.split(' '), data: data.S, expiresAt: expires_ms && Number(expires_ms.N) };
}

/**
 * What became of a write from `before` to `written` whose reply was lost, judging by the item as it is `now`.
 * `pending` means that nothing has changed, so that the very same write can be sent again.
 */
export function fateOfWrite(
  before: StateItem | undefined,
  written: StateItem | undefined,
  now: StateItem | undefined,
): 'applied' | 'beaten' | 'pending' | 'unknown' {
  const remembers = (item?: StateItem): boolean => now?.nonces.some((nonce) => nonce === item?.nonces[0]) ?? false;
  if (remembers(written)) return 'applied';
  if (now?.nonces[0] === before?.nonces[0]) return 'pending';
  if (remembers(before)) return 'beaten';
  if (now?.nonces.length === REMEMBERED_WRITES) return 'unknown';
  // The item's whole history is in view, and it began after our read.
  if (!before) return 'beaten';
  return written ? 'unknown' : 'applied';
}
