/**
 * Skillhand against eve, through one fake Slack and one scripted model, in turn. It needs Linux and Node 24. eve is
 * installed into the cache folder, and all else runs in a network namespace that has only loopback.
 *
 *   npm run bench -- peer [ROW...]     such as `one burst`. Default: every row, which takes about seven minutes
 */
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PACKAGES = { eve: '1.9.0', ai: '7.1.21', '@ai-sdk/openai-compatible': '3.0.103', zod: '4.6.7' };

if (Number.parseInt(process.versions.node, 10) < 24) throw new Error('eve needs Node 24, and both bots get the same.');
const cache = process.env.SKILLHAND_CACHE_DIR ?? join(homedir(), '.cache', 'skillhand');
const installed = join(cache, `peer-eve-${PACKAGES.eve}`);
if (!existsSync(join(installed, 'package-lock.json'))) {
  mkdirSync(installed, { recursive: true });
  const manifest = { name: 'peer', private: true, type: 'module', dependencies: PACKAGES };
  writeFileSync(join(installed, 'package.json'), JSON.stringify(manifest));
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: installed, stdio: 'inherit' });
}

const rows = fileURLToPath(new URL('peer-rows.ts', import.meta.url));
const command = [process.execPath, '--import', 'tsx', rows, installed, cache, ...process.argv.slice(2)];
const isolated = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...command];
process.exitCode = spawnSync('unshare', isolated, { stdio: 'inherit' }).status ?? 1;
