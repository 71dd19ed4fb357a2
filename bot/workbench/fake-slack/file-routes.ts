import { Router } from 'express';
import { partsOf } from './multipart.ts';
import type { Site } from './site.ts';

const SIGN_IN_PAGE =
  '<!DOCTYPE html><html lang="en"><head><title>Slack</title></head><body>Sign in to your workspace</body></html>';

/** Where file bytes go up and come down. */
export function fileRoutes({ files, settings }: Site): Router {
  const router = Router();

  router.post('/upload/v1/:id', async (request, response) => {
    const stored = files.get(request.params.id);
    if (!stored || stored.stage === 'complete' || stored.stage === 'deleted') return void response.sendStatus(404);
    // Slack takes the bytes raw or as the one part of a form.
    if (!request.is('multipart/form-data')) await files.receive(stored, request);
    else for await (const { content } of partsOf(request)) await files.receive(stored, content);
    response.send(`OK - ${stored.file.size}`);
  });

  router.get('/files-pri/:team-:id/*name', (request, response) => {
    const mayRead = request.get('authorization') === `Bearer ${settings.botToken}` && settings.scopes.has('files:read');
    // Slack really does answer 200 here.
    if (!mayRead) return void response.type('html').send(SIGN_IN_PAGE);
    const stored = files.get(request.params.id);
    if (stored?.stage !== 'complete') return void response.sendStatus(404);
    response.attachment(stored.file.name).setHeader('content-type', stored.file.mimetype);
    response.sendFile(stored.path, { dotfiles: 'allow' });
  });

  return router;
}
