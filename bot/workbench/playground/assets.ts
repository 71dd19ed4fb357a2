import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { Router } from 'express';

const PAGE = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Skillhand playground</title>
    <link rel="icon" href="/icon.svg">
    <link rel="stylesheet" href="/main.css">
    <script type="module" src="/main.js"></script>
  </head>
  <body></body>
</html>`;

/** Where the package's build puts the page. A checkout has none here, and bundles its own on the first request. */
const BUILT = new URL('built/', import.meta.url);

export function assetRoutes(): Router {
  let bundled: Promise<Map<string, Buffer>> | undefined;
  const read = async (name: string): Promise<Buffer | undefined> => {
    if (existsSync(BUILT)) return readFile(new URL(name, BUILT));
    bundled ??= import('./bundle-page.ts').then(({ bundlePage }) => bundlePage());
    return (await bundled).get(name);
  };
  return Router()
    .get('/', (_request, response) => void response.type('html').send(PAGE))
    .get(['/main.js', '/main.css', '/icon.svg', '/font.woff2'], async (request, response) => {
      const name = basename(request.path);
      response.type(name).send(await read(name));
    });
}
