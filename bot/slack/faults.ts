import { WebAPIPlatformError } from '@slack/web-api';
import { PermanentError } from '../engine/report/surface.ts';
import { BusyError } from '../errors.ts';
import { list, say, type Words } from '../language/line.ts';
import { ChangedFileError } from '../store/files/run-files.ts';
import { slackErrorOf } from './workspace.ts';

/** Refusals that pass by themselves. A revoked token is among them, since an operator can replace it. */
const PASSING =
  /ratelimited|rate_limited|(internal|fatal)_error|service_unavailable|timeout|update_failed|migrating|team_added_to_org|org_login_required|_auth\b|token_/;

/** Undefined if trying again may help. */
export function asPermanent(error: unknown): PermanentError | undefined {
  if (error instanceof PermanentError) return error;
  if (error instanceof ChangedFileError) return new PermanentError(error.message);
  const refusal = slackErrorOf(error);
  return refusal && !PASSING.test(refusal) ? new PermanentError(describeRefusal(error)) : undefined;
}

export function unlessPermanent(error: unknown): undefined {
  if (!asPermanent(error)) throw error;
}

export function describeRefusal(error: unknown): Words {
  const refusal = slackErrorOf(error) ?? '';
  if (refusal !== 'missing_scope') return say('file.slackSays', { code: refusal });
  const scope = error instanceof WebAPIPlatformError && Reflect.get(error.data, 'needed');
  return say('file.lacksScope', { scope: scope || '?' });
}

/** What to tell someone whose click or command met a rate limit. Any other error is thrown again. */
export function wordsForBusy(error: unknown): Words {
  if (!(error instanceof BusyError)) throw error;
  return list('sentences', [error.words, say('hold.tryAgain', { seconds: Math.ceil(error.retryAfterMs / 1000) })]);
}
