/** Compiles the package into `dist/`, here or under the folder given. `npm run types` checks types; this only emits. */
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { packageRoot } from '../bot/package-root.ts';
import { TESTED_LOCK } from '../bot/workbench/authoring/tested-lock.ts';
import { bundlePage } from '../bot/workbench/playground/bundle-page.ts';
import { bundleExecutable } from './bundle-executable.ts';

const root = packageRoot();
const dist = join(process.argv[2] ?? root, 'dist');
const tsc = join(root, 'node_modules', 'typescript', 'bin', 'tsc');

rmSync(dist, { recursive: true, force: true });
execFileSync(process.execPath, [tsc, '-p', join(root, 'tsconfig.build.json'), '--outDir', dist], { stdio: 'inherit' });
await bundleExecutable(realpathSync(join(dist, 'bin')));
chmodSync(join(dist, 'bin', 'skillhand.js'), 0o755);
copyFileSync(join(root, 'package-lock.json'), join(dist, TESTED_LOCK));

const page = join(dist, 'bot/workbench/playground/built');
mkdirSync(page);
for (const [name, contents] of await bundlePage()) writeFileSync(join(page, name), contents);
for (const name of ['@fontsource-variable/inter', 'preact']) {
  copyFileSync(join(root, 'node_modules', name, 'LICENSE'), join(page, `LICENSE-${basename(name)}`));
}
