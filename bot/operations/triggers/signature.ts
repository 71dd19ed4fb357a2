import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { Webhook } from '../../catalog/config/triggers.ts';

/** `delivery` is the same for every copy of one request. It is made only of what the signature covers. */
type SignatureCheck = { delivery: string } | { refusal: string };

type Check = (secret: string, header: (name: string) => string, body: Buffer, now: number) => SignatureCheck;

const WINDOW_MS = 300_000;

export const SIGNATURE_CHECKS: Record<Webhook['signature'], Check> = {
  skillhand(secret, header, body, now) {
    const timestamp = header('x-skillhand-timestamp');
    const id = header('x-skillhand-delivery');
    if (!/^\d{1,12}$/.test(timestamp)) return { refusal: 'X-Skillhand-Timestamp must be the Unix time in seconds.' };
    if (!/^[\w-]{0,200}$/.test(id)) return { refusal: 'X-Skillhand-Delivery may hold letters, digits, - and _.' };

    const signed = Buffer.concat([Buffer.from(id ? `${timestamp}.${id}.` : `${timestamp}.`), body]);
    if (!isSigned(secret, signed, header('x-skillhand-signature')))
      return { refusal: 'X-Skillhand-Signature is missing or wrong.' };
    if (Math.abs(now - Number(timestamp) * 1000) > WINDOW_MS)
      return { refusal: `X-Skillhand-Timestamp is more than ${WINDOW_MS / 60_000} minutes from now.` };
    return { delivery: id ? `id:${id}` : hashOf(signed) };
  },

  // GitHub signs neither a time nor its delivery id, so one body runs once, whenever it comes.
  github: (secret, header, body) =>
    isSigned(secret, body, header('x-hub-signature-256'))
      ? { delivery: hashOf(body) }
      : { refusal: 'X-Hub-Signature-256 is missing or wrong.' },
};

function isSigned(secret: string, content: Buffer, signature: string): boolean {
  const hex = /^sha256=([0-9a-f]{64})$/i.exec(signature)?.[1];
  const expected = createHmac('sha256', secret).update(content).digest();
  return hex !== undefined && timingSafeEqual(Buffer.from(hex, 'hex'), expected);
}

function hashOf(content: Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
