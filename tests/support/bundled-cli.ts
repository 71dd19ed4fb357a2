import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { bundle } from '../../scripts/bundle-executable.ts';
import { executable, root } from './cli.ts';

/** Has a file's tests start the executable bundled, as users' commands are, which is quicker. Await it at the top level. */
export async function bundledCli() {
  // Here it finds its own package, and those that it requires as it runs.
  const outdir = mkdtempSync(join(root, '.bundle-'));
  const { entry } = executable;
  afterAll(() => {
    executable.entry = entry;
    rmSync(outdir, { recursive: true, force: true });
  });
  await bundle(join(root, 'bin/skillhand.ts'), outdir);
  executable.entry = [join(outdir, 'skillhand.js')];
}
