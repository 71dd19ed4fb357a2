/** Compiles the package into `dist/`, here or under the folder given. `npm run types` checks types; this only emits. */
import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../bot/package-root.ts';
import { TESTED_LOCK } from '../bot/workbench/authoring/tested-lock.ts';

const root = packageRoot();
const dist = join(process.argv[2] ?? root, 'dist');
const tsc = join(root, 'node_modules', 'typescript', 'bin', 'tsc');

rmSync(dist, { recursive: true, force: true });
execFileSync(process.execPath, [tsc, '-p', join(root, 'tsconfig.build.json'), '--outDir', dist], { stdio: 'inherit' });
chmodSync(join(dist, 'bin', 'skillhand.js'), 0o755);
copyFileSync(join(root, 'package-lock.json'), join(dist, TESTED_LOCK));
