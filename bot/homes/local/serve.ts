import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Receiver } from '@slack/bolt';
import { type CustomRoute, HTTPReceiver } from '@slack/bolt';
import type { Core } from '../../engine/core.ts';
import { UsageError } from '../../errors.ts';
import { frontDoor } from '../../operations/front-door.ts';
import { handleWebhook, MAX_WEBHOOK_BYTES, type WebhookReply } from '../../operations/triggers/webhook.ts';
import { createSlackApp } from '../../slack/app.ts';
import { boltLogger } from '../../slack/bolt-logger.ts';
import type { Edge } from '../../slack/edge.ts';
import { slackErrorOf, Workspace } from '../../slack/workspace.ts';
import { type LocalBot, type LocalBotOptions, openLocalBot } from './local-bot.ts';
import { HttpError, limitedBody } from './loopback-server.ts';
import { openRoutes } from './open-routes.ts';
import { ownerApiOf } from './owner-api.ts';
import { serveOwner } from './owner-socket.ts';
import { type Env, explainListenFault, portOf, publicUrlOf, slackAccessOf } from './settings.ts';
import { SocketMode } from './socket-mode.ts';

export interface Serving {
  bot: LocalBot;
  /** Where `/slack/events`, `/hooks/NAME`, `/mcp` and `/health` are. */
  url: string;
  /** For the playground, which serves these at its own address. */
  edge: Edge;
  routes: CustomRoute[];
  close(): Promise<void>;
}

/** The bot on one machine, for a workspace: over HTTP, or over Socket Mode when there is an app token. */
export async function serve(options: Omit<LocalBotOptions, 'role'>): Promise<Serving> {
  const { env, dataDir } = options.settings;
  const signingSecret = env.SLACK_SIGNING_SECRET?.trim();
  const appToken = env.SLACK_APP_TOKEN;
  const port = portOf(env);
  const host = env.HOST || '127.0.0.1';
  const workspace = await checkedWorkspace(env);

  const bot = await openLocalBot({ ...options, role: 'server' });
  const edge: Edge = { door: frontDoor(bot.engine), workspace: bot.workspace ?? workspace };
  const routes = openRoutes(edge);
  const logger = boltLogger(options.log);
  const socket = appToken ? new SocketMode({ ...workspace.access, token: appToken }, options.log) : undefined;
  const listenOn = (receiver: Receiver): void => {
    const app = createSlackApp(edge, receiver);
    const processEvent = app.processEvent.bind(app);
    app.processEvent = (event) => bot.lull.during(processEvent(event));
  };
  const stops: (() => Promise<unknown>)[] = [bot.close];
  const close = async (): Promise<void> => {
    for (const stop of stops.splice(0).reverse()) await stop();
  };

  try {
    stops.push((await serveOwner(dataDir, ownerApiOf(bot))).close);
    // With no signing secret there is no events endpoint, and the secret that Bolt insists on is one that nobody knows.
    const http = new HTTPReceiver({
      signingSecret: signingSecret || randomUUID(),
      endpoints: signingSecret ? ['/slack/events'] : [],
      customRoutes: [healthRoute(bot, socket), webhookRoute(bot.engine, env), ...routes],
      logger,
    });
    listenOn(http);
    const server = (await http.start({ port, host }).catch(explainListenFault)) as Server;
    stops.push(() => Promise.all([http.stop(), server.closeIdleConnections()]));

    if (socket) {
      listenOn(socket.receiver);
      stops.push(() => socket.stop());
      await socket.start();
    }
    const url = `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
    edge.origin = publicUrlOf(env) ?? url;
    return { bot, edge, routes, url, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Anyone may ask, so the cause, which names paths, goes to the log alone. */
function healthRoute({ folder, engine }: LocalBot, socket?: SocketMode): CustomRoute {
  let checking: Promise<string | undefined> | undefined;
  return {
    path: '/health',
    method: 'GET',
    async handler(_, response) {
      checking ??= folder.fault().finally(() => {
        checking = undefined;
      });
      const fault = await checking;
      if (fault) engine.log.error({ fault }, 'Nothing can be stored, so requests are refused');
      const reason = /no space|quota/i.test(fault ?? '')
        ? 'The data disk is full.'
        : 'The data folder cannot be written to.';
      const error = fault ? reason : socket && !socket.isConnected && 'Socket Mode is not connected to Slack.';
      const body = JSON.stringify(error ? { ok: false, error } : { ok: true });
      response.writeHead(error ? 503 : 200, { 'content-type': 'application/json' }).end(body);
    },
  };
}

function webhookRoute(core: Core, env: Env): CustomRoute {
  const failure = (error: unknown): WebhookReply => {
    if (error instanceof HttpError) return { status: error.status, body: JSON.stringify({ error: error.message }) };
    core.log.error({ err: error }, 'A webhook was not stored');
    return { status: 500, body: JSON.stringify({ error: 'The request was not stored. Send it again.' }) };
  };
  return {
    path: '/hooks/:name',
    method: 'POST',
    async handler(request, response) {
      const { headers, params } = request;
      const name = String(params?.name);
      const reply = await buffer(limitedBody(request, MAX_WEBHOOK_BYTES))
        .then((body) => handleWebhook(core, { name, headers, body }, async (secret) => env[secret]))
        .catch(failure);
      request.resume();
      response.writeHead(reply.status, { 'content-type': 'application/json' }).end(reply.body);
    },
  };
}

/** A wrong token stops the start. Slack being down does not, as stored runs and retries must still be taken up. */
async function checkedWorkspace(env: Env): Promise<Workspace> {
  const access = slackAccessOf(env);
  const missing = [
    !access && 'SLACK_BOT_TOKEN is not set. Set it to the token under OAuth & Permissions in your Slack app.',
    !env.SLACK_SIGNING_SECRET?.trim() &&
      !env.SLACK_APP_TOKEN &&
      'SLACK_SIGNING_SECRET is not set. Set it to the secret under Basic Information, or set SLACK_APP_TOKEN for Socket Mode.',
  ].filter(Boolean);
  if (!access || missing.length > 0) {
    throw new UsageError(
      [...missing, '`skillhand manifest` prints the app to create. `skillhand dev` needs no Slack.'].join('\n'),
    );
  }
  const workspace = new Workspace(access);
  await workspace.identity().catch((error: unknown) => {
    const refusal = slackErrorOf(error);
    if (refusal && /auth|token|account_inactive/.test(refusal)) {
      throw new UsageError(`Slack refused SLACK_BOT_TOKEN: ${refusal}. Copy it again from OAuth & Permissions.`);
    }
  });
  return workspace;
}
