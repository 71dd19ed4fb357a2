/** Why a sign-in or a refresh failed, and who can do something about it. */
import { AuthorizationResponseError, ResponseBodyError } from 'oauth4webapi';
import { messageOf, UsageError } from '../../errors.ts';
import { say, type Words } from '../../language/line.ts';

/** Refusals of the bot's app, not of the person. The last two are GitHub's. */
const APP_REFUSALS = [
  'invalid_client',
  'unauthorized_client',
  'invalid_scope',
  'invalid_target',
  'incorrect_client_credentials',
  'redirect_uri_mismatch',
];

class Unavailable extends Error {
  readonly status: number;

  constructor(status: number) {
    super(`it answered ${status}`);
    this.status = status;
  }
}

export function assertAvailable(status: number): void {
  if (status >= 500 || status === 408 || status === 429) throw new Unavailable(status);
}

/** `code` is set if the service itself said no, as against not being reached. The words never hold a token. */
export function explain(error: unknown): { code?: string; reason: string } {
  const isRefusal = error instanceof AuthorizationResponseError || error instanceof ResponseBodyError;
  if (!isRefusal) return { reason: messageOf(error) };
  return {
    code: error.error,
    reason: [error.error, error.error_description?.slice(0, 200)].filter(Boolean).join(': '),
  };
}

/** What to tell a person if the fault lies with the service or with the bot's configuration. */
export function adviceOn(name: string, error: unknown): Words | undefined {
  if (error instanceof Unavailable) return say('connect.unavailable', { name, status: error.status });
  const { code = '', reason } = explain(error);
  const isMisconfigured = error instanceof UsageError || APP_REFUSALS.includes(code);
  return isMisconfigured ? say('connect.misconfigured', { name, reason }) : undefined;
}
