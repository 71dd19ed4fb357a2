import { STATUS_CODES } from 'node:http';
import { SkillError } from '../define-skill.ts';
import type { HttpResponse } from './exchange.ts';
import { codeForStatus } from './guarded-http.ts';

export function statusLine({ url, status }: HttpResponse, method: string): string {
  return `${url.host} answered the ${method} with ${`${status} ${STATUS_CODES[status] ?? ''}`.trim()}.`;
}

/** 303 is how a server says that a write succeeded, and where its result is. */
export function isFailure(status: number, writes: boolean): boolean {
  return status >= 300 && !(writes && status === 303);
}

/** A server may have acted before it broke or redirected. A plain Error makes the write's outcome unknown. */
export function failureFor(status: number, writes: boolean, message: string): Error {
  const mayHaveActed = writes && (status >= 500 || status === 302);
  return mayHaveActed ? new Error(message) : new SkillError(codeForStatus(status), message);
}
