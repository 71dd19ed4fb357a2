import { basename, join } from 'node:path';
import { build } from '../../catalog/compile/esbuild.ts';
import { packageRoot } from '../../package-root.ts';

/** The page's files by name. Its libraries are development dependencies, so only a checkout can do this. */
export async function bundlePage(): Promise<Map<string, Buffer>> {
  const { outputFiles } = await build({
    absWorkingDir: join(packageRoot(), 'bot/workbench/playground/page'),
    entryPoints: [
      { in: 'main.tsx', out: 'main' },
      { in: 'styles/main.css', out: 'main' },
      { in: 'icon.svg', out: 'icon' },
    ],
    loader: { '.svg': 'copy', '.woff2': 'file' },
    assetNames: 'font',
    jsx: 'automatic',
    jsxImportSource: 'preact',
    bundle: true,
    format: 'esm',
    outdir: 'bundle',
    write: false,
  });
  return new Map(outputFiles.map(({ path, contents }) => [basename(path), Buffer.from(contents)]));
}
