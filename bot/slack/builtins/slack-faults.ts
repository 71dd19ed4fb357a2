import { SkillError } from '../../skill-api/define-skill.ts';
import { describeRefusal } from '../faults.ts';
import { slackErrorOf } from '../workspace.ts';

/** A `catch` handler. A plain refusal had no effect, nor had a `BusyError`. After anything else, Slack may have acted. */
export function asSkillError(error: unknown): never {
  const refusal = slackErrorOf(error);
  if (!refusal || /internal_error|fatal_error|timeout/.test(refusal)) throw error;
  const advice = /not_in_channel|channel_not_found/.test(refusal) ? ' Check the name, and invite the bot there.' : '';
  throw new SkillError(refusal.endsWith('not_found') ? 404 : 400, `${describeRefusal(error)}${advice}`);
}
