import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll } from 'vitest';
import { root } from './cli.ts';

/** The real executable as one bundle, which starts several times sooner. Await it at the top level, and pass it as `entry`. */
export async function bundledCli() {
  // Here it finds its own package, and those that it requires as it runs.
  const outdir = mkdtempSync(join(root, '.bundle-'));
  afterAll(() => rmSync(outdir, { recursive: true, force: true }));
  await build({
    absWorkingDir: root,
    entryPoints: ['bin/skillhand.ts'],
    outdir,
    bundle: true,
    splitting: true,
    minifyWhitespace: true,
    format: 'esm',
    platform: 'node',
    external: ['esbuild', 'onnxruntime-web', 'aws-cdk-lib', 'vitest'],
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
  });
  return [join(outdir, 'skillhand.js')];
}
