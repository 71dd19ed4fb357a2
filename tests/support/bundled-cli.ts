import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll } from 'vitest';
import { executable, root } from './cli.ts';

/** Has a file's tests start the real executable as one bundle, which is several times quicker. Await it at the top level. */
export async function bundledCli() {
  // Here it finds its own package, and those that it requires as it runs.
  const outdir = mkdtempSync(join(root, '.bundle-'));
  const { entry } = executable;
  afterAll(() => {
    executable.entry = entry;
    rmSync(outdir, { recursive: true, force: true });
  });
  await build({
    absWorkingDir: root,
    entryPoints: ['bin/skillhand.ts'],
    outdir,
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    format: 'esm',
    platform: 'node',
    external: ['esbuild', 'aws-cdk-lib', 'vitest'],
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
  });
  executable.entry = [join(outdir, 'skillhand.js')];
}
