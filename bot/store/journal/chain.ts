import { createHmac } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';

export const EVENT_VERSION = 1;

/** The last event of a run whose bodies are erased. It names the run that asked for that. */
export const ERASED = 'erased';
/** The tombstone: the only event of a run that retention has removed. */
export const REMOVED = 'removed';

export interface Header {
  v: number;
  run: string;
  /** Counts from 0, with no gaps. */
  seq: number;
  type: string;
  /** ISO 8601. */
  at: string;
  /** The keyed hash of the body. The chain covers this, not the body, so that a body can be erased. */
  body_hash: string;
  /** The keyed hash of the previous event's `hash` and the fields above. */
  hash: string;
}

/** An event as it is stored and exported. The body is null once it has been erased. */
export interface Entry extends Header {
  body: object | null;
}

/** The end of a run's chain: what the next append must follow. */
export interface Head {
  run: string;
  /** The number of events so far, which is also the next `seq`. */
  length: number;
  hash: string;
  /** The run has been erased or removed, so nothing may follow. */
  isClosed?: boolean;
}

export function emptyHead(run: string): Head {
  return { run, length: 0, hash: '' };
}

export function headAfter({ run, seq, type, hash }: Header): Head {
  return { run, length: seq + 1, hash, isClosed: type === ERASED || type === REMOVED };
}

/** Hashes the value's canonical JSON, so the order of its keys does not matter. */
export function keyedHash(key: string, value: unknown): string {
  return createHmac('sha256', key)
    .update(stringify(value) ?? '')
    .digest('base64url');
}

export function hashHeader(key: string, previousHash: string, header: Omit<Header, 'hash'>): string {
  return keyedHash(key, [previousHash, header.v, header.run, header.seq, header.type, header.at, header.body_hash]);
}

export function hashBody(key: string, { run, seq }: Pick<Header, 'run' | 'seq'>, body: object): string {
  return keyedHash(key, [run, seq, body]);
}

/** Makes the entry that follows `head`. */
export function seal(key: string, head: Head, event: { type: string; at: number; body: object }): Entry {
  const place = { run: head.run, seq: head.length };
  const header = {
    v: EVENT_VERSION,
    ...place,
    type: event.type,
    at: new Date(event.at).toISOString(),
    body_hash: hashBody(key, place, event.body),
  };
  return { ...header, hash: hashHeader(key, head.hash, header), body: event.body };
}
