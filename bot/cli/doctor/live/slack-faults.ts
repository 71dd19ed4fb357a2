import { WebAPIHTTPError } from '@slack/web-api';
import { BusyError, messageOf, WordedError } from '../../../errors.ts';
import { describeRefusal } from '../../../slack/faults.ts';
import { slackErrorOf } from '../../../slack/workspace.ts';

/** The running bot shares the app's allowance, so a rate limit is waited out. */
export const RATE_LIMIT_MS = 120_000;
const TRY_LATER = 'Try again in a minute, and see slack-status.com.';

export const INVITE = 'In the channel, type /invite and choose the app.';
export const NO_CHANNEL =
  'There is no such channel, or it is private and the bot is not in it. Check its name or id, and /invite the app there.';

const FIXES: [refusals: RegExp, fix: string][] = [
  [
    /^(invalid_auth|not_authed|token_\w+|account_inactive|not_allowed_token_type)$/,
    'Reinstall the app if it was removed, and copy SLACK_BOT_TOKEN again from OAuth & Permissions.',
  ],
  [/^accesslimited$/, "Add the bot's address to the allowed IP ranges under OAuth & Permissions."],
  [/^not_in_channel$/, INVITE],
  [/^channel_not_found$/, NO_CHANNEL],
  [/^user_not_found$/, 'Check the member id.'],
  [/^is_archived$/, 'Name a channel that is not archived.'],
  [
    /^(restricted_action|posting_to_\w+_denied|cannot_reply_to_message)/,
    "The channel limits who may post or reply. Allow the app in the channel's posting permissions, or name another.",
  ],
  [
    /^(edit_window_closed|cant_(update|delete)_(message|file)|compliance_exports_prevent_deletion)$/,
    'The workspace limits editing and deleting. An owner can change that under Permissions.',
  ],
  [
    /^(file_upload|file_type_not_allowed|blocked_file_type|slack_connect_\w*file|storage_limit_reached)/,
    "The workspace limits uploads. An owner can change that in its settings, and a shared channel's may be stricter.",
  ],
  [/^(internal_error|fatal_error|service_unavailable|request_timeout)$/, TRY_LATER],
];

/** The cause and the fix of an error from a call to Slack. */
export function explain(error: unknown): string {
  if (error instanceof BusyError) return "Slack is limiting the app's rate of calls. Try again later.";
  if (error instanceof WordedError) return error.message;
  if (error instanceof WebAPIHTTPError) return `Slack answered ${error.statusCode}. ${TRY_LATER}`;
  const refusal = slackErrorOf(error);
  if (!refusal) {
    const cause = messageOf((error as Error).cause ?? error).replace(/\.$/, '');
    return `The call failed (${cause}). Check that the network, and any proxy, lets slack.com and files.slack.com through.`;
  }
  if (refusal === 'missing_scope') return String(describeRefusal(error));
  const [, fix = 'docs.slack.dev/reference/methods explains that code.'] = FIXES.find(([it]) => it.test(refusal)) ?? [];
  return `${describeRefusal(error)} ${fix}`;
}
