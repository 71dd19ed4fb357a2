import type { WebClient } from '@slack/web-api';
import { messageOf } from '../../errors.ts';
import { BOT_SCOPES, OPTIONAL_SCOPES } from '../../slack/app-manifest.ts';
import { slackErrorOf } from '../../slack/workspace.ts';
import { type CheckResult, failed, note, ok } from './examination.ts';

export async function checkBotToken(client: WebClient, agentView = false): Promise<CheckResult> {
  try {
    const { team, user, bot_id, response_metadata } = await client.auth.test();
    if (!bot_id)
      return failed('SLACK_BOT_TOKEN belongs to a person. Use the Bot User OAuth Token, which starts xoxb-.');
    const lacks = (scope: string): boolean => !response_metadata?.scopes?.includes(scope);
    const fix = 'Add that under OAuth & Permissions, and reinstall the app.';
    const missing = BOT_SCOPES.filter(lacks);
    if (missing.length > 0) return failed(`The token lacks ${missing.join(', ')}. ${fix}`);
    if (agentView && lacks('assistant:write')) {
      return failed(
        'slack.agent_view is on, but the token lacks assistant:write. Update the app from `skillhand manifest`, and reinstall it.',
      );
    }
    const unable = Object.entries(OPTIONAL_SCOPES).flatMap(([scope, use]) =>
      lacks(scope) ? `${scope}, for ${use}` : [],
    );
    if (unable.length > 0) return note(`Signed in to ${team} as ${user}. The token lacks ${unable.join('; ')}. ${fix}`);
    return ok(`Signed in to ${team} as ${user}, with every scope that the bot needs.`);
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
