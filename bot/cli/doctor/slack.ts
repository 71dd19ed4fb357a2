import type { WebClient } from '@slack/web-api';
import { messageOf } from '../../errors.ts';
import { BOT_SCOPES } from '../../slack/app-manifest.ts';
import { slackErrorOf } from '../../slack/workspace.ts';
import { type CheckResult, failed, ok } from './examination.ts';

export async function checkBotToken(client: WebClient): Promise<CheckResult> {
  try {
    const { team, user, bot_id, response_metadata } = await client.auth.test();
    if (!bot_id)
      return failed('SLACK_BOT_TOKEN belongs to a person. Use the Bot User OAuth Token, which starts xoxb-.');
    const missing = BOT_SCOPES.filter((scope) => !response_metadata?.scopes?.includes(scope));
    if (missing.length === 0) return ok(`Signed in to ${team} as ${user}, with every scope that the bot needs.`);
    return failed(`The token lacks ${missing.join(', ')}. Add that under OAuth & Permissions, and reinstall the app.`);
  } catch (error) {
    return refused(error, 'SLACK_BOT_TOKEN', 'Copy it again from OAuth & Permissions.');
  }
}

/** Asks for a Socket Mode address, and does not connect to it, so a running bot loses no event. */
export async function checkAppToken(client: WebClient): Promise<CheckResult> {
  try {
    await client.apps.connections.open();
    return ok('SLACK_APP_TOKEN can open Socket Mode.');
  } catch (error) {
    return refused(error, 'SLACK_APP_TOKEN', 'Make one with the connections:write scope, under Basic Information.');
  }
}

function refused(error: unknown, token: string, fix: string): CheckResult {
  const refusal = slackErrorOf(error);
  if (refusal) return failed(`Slack refused ${token}: ${refusal}. ${fix}`);
  return failed(`Slack could not be reached (${messageOf(error)}). Check the network, and SLACK_API_URL if it is set.`);
}
