import { basename, join } from 'node:path';
import { Router } from 'express';
import { packageRoot } from '../../package-root.ts';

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

/** Serves the page, which is bundled on the first request so that nobody has a build to run. */
export function assetRoutes(): Router {
  let bundled: Promise<Map<string, Buffer>> | undefined;
  return Router()
    .get('/', (_request, response) => void response.type('html').send(PAGE))
    .get(['/main.js', '/main.css', '/icon.svg', '/font.woff2'], async (request, response) => {
      const name = basename(request.path);
      bundled ??= bundle();
      response.type(name).send((await bundled).get(name));
    });
}

async function bundle(): Promise<Map<string, Buffer>> {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    absWorkingDir: join(packageRoot(), 'bot/workbench/playground/page'),
    entryPoints: [
      { in: 'main.tsx', out: 'main' },
      { in: 'styles/main.css', out: 'main' },
      { in: 'icon.svg', out: 'icon' },
    ],
    loader: { '.svg': 'copy', '.woff2': 'file' },
    assetNames: 'font',
    // Stated here because esbuild ignores a tsconfig.json under node_modules.
    jsx: 'automatic',
    jsxImportSource: 'preact',
    bundle: true,
    format: 'esm',
    outdir: 'bundle',
    write: false,
  });
  return new Map(outputFiles.map(({ path, contents }) => [basename(path), Buffer.from(contents)]));
}
