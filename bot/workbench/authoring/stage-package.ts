import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ownPackage } from '../../catalog/compile/own-package.ts';
import { packageRoot } from '../../package-root.ts';

const ALWAYS_PACKED = ['README.md', 'LICENSE'];

/** Copies the running Skillhand into an empty folder, as a compiled package. */
export function stagePackage(stage: string): void {
  const root = packageRoot();
  const own = ownPackage();
  const buildScript = join(root, 'scripts', 'build.ts');
  // A checkout runs from source, so its dist/ may be older than the code that is running.
  const isCheckout = existsSync(buildScript);
  for (const path of [...own.files, ...ALWAYS_PACKED]) {
    if (existsSync(join(root, path))) cpSync(join(root, path), join(stage, path), { recursive: true });
  }
  if (isCheckout) execFileSync(process.execPath, ['--import', 'tsx', buildScript, stage], { cwd: root });
  // npm 10 runs `prepare` even when told to run no scripts, and there is nothing here to build with.
  writeFileSync(join(stage, 'package.json'), `${JSON.stringify({ ...own, scripts: undefined }, null, 2)}\n`);
}
