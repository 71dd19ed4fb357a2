import { join } from 'node:path';
import { loadSkills } from '../../bot/catalog/compile/load-skills.ts';
import { packageRoot } from '../../bot/package-root.ts';

/** Every shipped skill. The cache outlives the test run, and is checked against the sources on each load. */
export function loadShippedSkills() {
  const dir = packageRoot();
  return loadSkills({ dir, settings: {}, cacheDir: join(dir, 'node_modules', '.cache', 'skillhand-tests') });
}
