import { setTimeout as sleep } from 'node:timers/promises';
import {
  App,
  type BlockButtonAction,
  type MessageShortcut,
  type Receiver,
  type ReceiverEvent,
  type ViewSubmitAction,
} from '@slack/bolt';
import { withoutCodeMarks } from '../catalog/arguments/parse-words.ts';
import { runIdOf } from '../engine/record/request.ts';
import { SHORTCUT } from './app-manifest.ts';
import { boltLogger } from './bolt-logger.ts';
import { runCommand } from './commands/dispatch.ts';
import { CONNECT_FORM, onConnectSubmit } from './connect-form.ts';
import { TWIN_MS } from './conversations.ts';
import type { Edge } from './edge.ts';
import { wordsForBusy } from './faults.ts';
import { insisting } from './insisting.ts';
import { onBotMessage } from './listeners/bots.ts';
import { onClick } from './listeners/clicks.ts';
import { onSubmit } from './listeners/forms.ts';
import { publishHome } from './listeners/home.ts';
import { onMessage } from './listeners/messages.ts';
import { MESSAGE_FORM, onMessageFormSubmit, onPick, onShortcut, PICKER } from './listeners/shortcut.ts';
import { onStop } from './listeners/stop.ts';
import { fromSlack } from './markup.ts';
import { FORM } from './modal.ts';
import { plainMessage } from './render/blocks.ts';

/**
 * Bolt acknowledges an event before its listeners run. This app holds every acknowledgement back until they have
 * finished, and sends none if one throws, so that Slack delivers again what could not be stored.
 */
class StoreThenAckApp extends App {
  override async processEvent(event: ReceiverEvent): Promise<void> {
    let response: unknown;
    await super.processEvent({
      ...event,
      ack: async (given) => {
        response = given;
      },
    });
    await event.ack(response);
  }
}

/** The Slack edge, on whichever receiver the home has: HTTP, Socket Mode or Lambda. */
export function createSlackApp(edge: Edge, receiver: Receiver): App {
  const { door, workspace } = edge;
  const app = new StoreThenAckApp({
    receiver,
    logger: boltLogger(door.log),
    authorize: async () => ({ botToken: workspace.access.token }),
    clientOptions: { slackApiUrl: workspace.access.apiUrl },
    ignoreSelf: false,
    convoStore: false,
  });

  app.event('app_mention', async ({ event }) => {
    if (edge.isOneOfMany && !event.files) await sleep(TWIN_MS);
    await insisting(() => onMessage(edge, event));
  });
  app.event('message', ({ event }) => insisting(() => onMessage(edge, event)));
  app.event('message', ({ event }) => insisting(() => onBotMessage(edge, event)));
  app.event('agent_session_stopped', ({ event }) => onStop(edge, event));
  app.event('app_home_opened', async ({ event }) => {
    if (event.tab === 'home') await publishHome(edge, event.user);
  });
  app.action<BlockButtonAction>({ type: 'block_actions' }, async ({ body }) => {
    await onClick(edge, body);
    if (body.view?.type === 'home') await publishHome(edge, body.user.id);
  });
  app.shortcut<MessageShortcut>({ type: 'message_action', callback_id: SHORTCUT }, ({ body }) =>
    onShortcut(edge, body),
  );
  app.view<ViewSubmitAction>(PICKER, async ({ body, ack }) => ack(await onPick(edge, body)));
  app.view<ViewSubmitAction>(MESSAGE_FORM, async ({ body, ack }) => ack(await onMessageFormSubmit(edge, body)));
  app.view<ViewSubmitAction>(CONNECT_FORM, async ({ body, ack }) => ack(await onConnectSubmit(edge, body)));
  app.view<ViewSubmitAction>(FORM, async ({ body, ack }) => ack(await onSubmit(edge, body)));

  // A second bot in one workspace needs names of its own, such as /project-staging.
  app.command(/^\/(project|skill)\b/, async ({ command, ack }) => {
    const { trigger_id: triggerId, user_id: user, channel_id: channel } = command;
    const group = command.command.startsWith('/skill') ? 'skill' : 'project';
    const line = { group, text: withoutCodeMarks(fromSlack(command.text ?? '')), id: runIdOf(triggerId), triggerId };
    const reply = await runCommand(edge, { via: 'command', user, channel, isPrivate: true }, line).catch(
      (error: unknown) => plainMessage(String(wordsForBusy(error))),
    );
    await ack(reply && { response_type: 'ephemeral', text: reply.text, blocks: reply.blocks });
  });

  app.error(async (error) => {
    door.log.error({ err: error.original ?? error }, 'A request from Slack was not stored, and not acknowledged');
    throw error;
  });
  return app;
}
