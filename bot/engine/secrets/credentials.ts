/**
 * A credential inside other text, such as a header or an address, is sealed where it stands. So it can be planned with,
 * approved and journalled like any text, and is opened only for an Invoke by the person whose it is.
 */

import { isRecord } from '../../is-record.ts';
import { HIDDEN } from '../../skill-api/redact.ts';
import type { Invocation } from '../invoke/invoker.ts';
import { mapCredentials } from './credential-shapes.ts';
import { decrypt, encrypt, SEALED_TEXT } from './sealed.ts';

/** Not a run's id, since a credential goes on into follow-ups, schedules and undos. */
const SCOPE = 'credential';
/** Shorter text turns up in a reply by chance. */
const MIN_ECHO_LENGTH = 6;
/** More than a message can hold. A log that passes from step to step may have any number, and must not stall the bot. */
const MAX_SEALED = 5_000;
const USER_INFO = /:\/\/([^\s/?#@:]{1,2000})(?::([^\s/?#]{0,2000}))?@/g;

export function sealText(key: string, owner: string, secret: string): string {
  if (secret.search(SEALED_TEXT) >= 0 || secret.includes(HIDDEN)) return secret;
  return `sealed~${Buffer.concat(encrypt(key, SCOPE, `${owner} ${secret}`)).toString('base64url')}~`;
}

export function sealCredentials<Value>(key: string, owner: string, value: Value): Value {
  let count = 0;
  return mapCredentials(value, (secret) => (++count > MAX_SEALED ? secret : sealText(key, owner, secret)));
}

/** A copy to show, with dots for each credential, including those that were stored before any was sealed. */
export function withoutCredentials<Value>(value: Value): Value {
  return mapCredentials(value, () => HIDDEN);
}

export interface Opened<Value> {
  value: Value;
  /** Seals each credential again where a reply repeats it, so that a later step can still use that text. */
  reseal(invocation: Invocation): Invocation;
}

/** Undefined if one is damaged, or is not the owner's. Without an owner, anyone's is opened. */
export function openCredentials<Value>(
  key: string,
  owner: string | undefined,
  sealed: Value,
): Opened<Value> | undefined {
  const hidden = new Map<string, string>();
  let isSound = true;
  const open = (text: string, encoded: string): string => {
    const [, whose, secret = ''] = /^(\S+) (.*)$/s.exec(plainOf(key, encoded)) ?? [];
    isSound &&= whose !== undefined && whose === (owner ?? whose);
    if (secret.length >= MIN_ECHO_LENGTH) hidden.set(secret, text);
    return secret;
  };
  const value = mapText(sealed, (text) => {
    const opened = text.replace(SEALED_TEXT, open);
    // A server sees the password of an address as Basic credentials, and may say them back.
    for (const [, user, password = ''] of opened === text ? [] : opened.matchAll(USER_INFO)) {
      hidden.set(Buffer.from(`${user}:${password}`).toString('base64'), HIDDEN);
    }
    return opened;
  });
  const longestFirst = [...hidden].sort(([a], [b]) => b.length - a.length);
  const hide = (text: string): string => longestFirst.reduce((rest, [from, to]) => rest.replaceAll(from, to), text);
  const reseal = (invocation: Invocation): Invocation => {
    if (hidden.size === 0) return invocation;
    if (invocation.kind !== 'replied') return { ...invocation, message: hide(invocation.message) };
    return { ...invocation, reply: mapText(invocation.reply, hide) };
  };
  return isSound ? { value, reseal } : undefined;
}

function plainOf(key: string, encoded: string): string {
  const bytes = Buffer.from(encoded, 'base64url');
  try {
    return decrypt(key, SCOPE, [bytes.subarray(0, 12), bytes.subarray(12, 28), bytes.subarray(28)]);
  } catch {
    return '';
  }
}

function mapText<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (Array.isArray(value)) return value.map((item) => mapText(item, change)) as Value;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapText(item, change)])) as Value;
}
