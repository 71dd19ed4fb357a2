/** How long the shipped skills take to load, with an empty cache and then with a full one. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadSkills } from '../../bot/catalog/compile/load-skills.ts';
import { packageRoot } from '../../bot/package-root.ts';

const cacheDir = mkdtempSync(join(tmpdir(), 'skillhand-bench-'));

async function timeLoad(): Promise<{ ms: number; count: number }> {
  const startedAtMs = performance.now();
  const { skills } = await loadSkills({ dir: packageRoot(), settings: {}, cacheDir });
  return { ms: Math.round(performance.now() - startedAtMs), count: skills.length };
}

const cold = await timeLoad();
const warm = await timeLoad();
rmSync(cacheDir, { recursive: true });
console.log(`${cold.count} skills: ${cold.ms} ms cold, ${warm.ms} ms warm (${Math.round(cold.ms / warm.ms)}× faster)`);
