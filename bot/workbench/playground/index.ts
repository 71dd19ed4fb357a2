import type { RequestListener } from 'node:http';
import express, { type ErrorRequestHandler, Router } from 'express';
import { messageOf } from '../../errors.ts';
import { listen } from '../fake-slack/listen.ts';
import { perform } from './actions.ts';
import { assetRoutes } from './assets.ts';
import { ownOriginOnly } from './guard.ts';
import { streamSnapshots } from './live.ts';
import type { PlaygroundOptions } from './options.ts';
import { isPicture } from './pictures.ts';
import { TooLargeError, withForm } from './posted-form.ts';

export type { PlaygroundOptions, Suggestion } from './options.ts';
export type { CommandHint, MessageShortcut } from './protocol.ts';

export interface Playground {
  url: string;
  close(): Promise<void>;
}

/** Serves a Slack-like page on which a person acts in the fake workspace. */
export async function startPlayground(options: PlaygroundOptions): Promise<Playground> {
  const { port = 0, host = '127.0.0.1' } = options;
  const { server, origin, close } = await listen(port, host);
  const app = express();
  for (const { path, handler } of options.routes ?? []) app.all(path, handler as RequestListener);
  server.on('request', app.use(ownOriginOnly(host), assetRoutes(), workspaceRoutes(options), explain));
  return { url: origin, close };
}

function workspaceRoutes(options: PlaygroundOptions): Router {
  const { slack, inspect } = options;
  const router = Router();

  router.get('/users/:user/events', (request, response) => {
    streamSnapshots(options, slack.workspace.user(request.params.user), response);
  });

  router.post('/users/:user/actions', async (request, response) => {
    const user = slack.workspace.user(request.params.user);
    response.json(await withForm(request, slack, (form) => perform(options, user, form)));
  });

  router.get('/files/:id', (request, response) => {
    const stored = slack.files.get(request.params.id);
    if (stored?.stage !== 'complete') return void response.status(404).json({ problem: 'There is no such file.' });
    // Anything that could hold a script, SVG included, is only ever a download.
    const type = isPicture(stored.file) ? stored.file.mimetype : 'application/octet-stream';
    response.attachment(stored.file.name).type(type).set('content-security-policy', "sandbox; default-src 'none'");
    response.sendFile(stored.path, { dotfiles: 'allow' });
  });

  router.get('/runs/:id', async (request, response) => {
    const run = await inspect(request.params.id);
    if (run) response.json(run);
    else response.status(404).json({ problem: 'The journal has no such run.' });
  });

  return router;
}

const explain: ErrorRequestHandler = (error, _request, response, _next) => {
  response.status(error instanceof TooLargeError ? 413 : 400).json({ problem: messageOf(error) });
};
