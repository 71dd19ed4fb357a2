import { createCipheriv, createDecipheriv, createHmac } from 'node:crypto';
import { isRecord } from '../../is-record.ts';
import { HIDDEN } from '../../skill-api/redact.ts';

/** A sensitive value, encrypted as it enters and opened only for the skill's Invoke. */
export interface Sealed {
  /** `version.run.iv.tag.ciphertext` */
  $sealed: string;
}

export function isSealed(value: unknown): value is Sealed {
  return isRecord(value) && typeof value.$sealed === 'string';
}

/** A credential that is sealed inside other text. Its characters are safe in an address and in a header. */
export const SEALED_TEXT = /sealed~([\w-]{38,})~/g;

type Encrypted = [iv: Buffer, tag: Buffer, ciphertext: Buffer];

/** Within one run a value always seals to the same text, so that an approval can bind it. */
export function sealValue(key: string, run: string, value: unknown): Sealed {
  if (isSealed(value)) return value;
  const parts = encrypt(key, run, JSON.stringify(value)).map((part) => part.toString('base64url'));
  return { $sealed: ['1', run, ...parts].join('.') };
}

export function openValue(key: string, { $sealed }: Sealed): unknown {
  const [, run = '', ...parts] = $sealed.split('.');
  return JSON.parse(decrypt(key, run, parts.map((part) => Buffer.from(part, 'base64url')) as Encrypted));
}

export function encrypt(key: string, scope: string, plain: string): Encrypted {
  const iv = derive(key, 'iv', scope, plain).subarray(0, 12);
  const cipher = createCipheriv('aes-256-gcm', derive(key, 'key', scope), iv);
  const ciphertext = Buffer.concat([cipher.update(plain), cipher.final()]);
  return [iv, cipher.getAuthTag(), ciphertext];
}

export function decrypt(key: string, scope: string, [iv, tag, ciphertext]: Encrypted): string {
  const decipher = createDecipheriv('aes-256-gcm', derive(key, 'key', scope), iv).setAuthTag(tag);
  return Buffer.concat([decipher.update(ciphertext), decipher.final()]).toString();
}

/** The value is sealed, whole or in part, so that its form cannot be checked. */
export function holdsSealed(value: unknown): boolean {
  return /"\$sealed":|sealed~/.test(JSON.stringify(value) ?? '');
}

/** A JSON value to show, with dots for all that is sealed. */
export function withoutSealed<Value>(value: Value): Value {
  if (!holdsSealed(value)) return value;
  return JSON.parse(JSON.stringify(withoutSealedValues(value)).replace(SEALED_TEXT, HIDDEN));
}

/** The same for a planner, which may use a sealed credential again. */
export function withoutSealedValues<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value, (_, item) => (isSealed(item) ? HIDDEN : item)));
}

function derive(key: string, ...purpose: string[]): Buffer {
  return createHmac('sha256', key)
    .update(JSON.stringify(['sealed', ...purpose]))
    .digest();
}
