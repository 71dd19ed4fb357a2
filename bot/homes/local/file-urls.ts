import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { HttpError } from './loopback-server.ts';

export interface UrlSigner {
  /** The path and query of a URL that allows one method on one key. */
  sign(method: string, key: string, lifetimeMs: number): string;
  /** The key that a request may use. Throws a 403 if there is none. */
  verify(method: string, pathAndQuery: string): string;
}

/** Its secret lives only in memory: a URL is made for one call, and no call outlasts the process. */
export function urlSigner(): UrlSigner {
  const secret = randomBytes(32);
  const signatureOf = (method: string, signed: string): string =>
    createHmac('sha256', secret).update(`${method} ${signed}`).digest('hex');

  return {
    sign(method, key, lifetimeMs) {
      // Clients disagree on how to escape a path, and none touches these characters.
      const signed = `/${Buffer.from(key).toString('base64url')}?expires=${Math.floor(Date.now() + lifetimeMs)}`;
      return `${signed}&signature=${signatureOf(method, signed)}`;
    },
    verify(method, pathAndQuery) {
      const [, signed = '', key = '', expires, signature] =
        /^(\/([\w-]+)\?expires=(\d+))&signature=([0-9a-f]{64})$/.exec(pathAndQuery) ?? [];
      if (!signature || !timingSafeEqual(Buffer.from(signature), Buffer.from(signatureOf(method, signed)))) {
        throw new HttpError(403, `This URL is not signed for ${method}.`);
      }
      if (Date.now() >= Number(expires)) throw new HttpError(403, 'This URL has expired.');
      return Buffer.from(key, 'base64url').toString();
    },
  };
}
