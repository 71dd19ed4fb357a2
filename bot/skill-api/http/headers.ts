import { validateHeaderName, validateHeaderValue } from 'node:http';

/** These would send the request to another site, turn a GET into a write, or change how the bytes are framed. */
const RESERVED = /^(host|connection|upgrade|expect|content-length|(transfer|accept)-encoding|x-(http-)?method.*)$/i;

/** Why a header cannot be sent, if so. It never quotes the value. */
export function headerFault(name: string, value: string): string | undefined {
  if (RESERVED.test(name)) return `The ${name} header cannot be set. Leave it out.`;
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return undefined;
  } catch {
    return `The ${JSON.stringify(name)} header holds a character that HTTP does not allow.`;
  }
}
