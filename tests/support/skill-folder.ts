import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type LoadOptions, loadSkills } from '../../bot/catalog/compile/load-skills.ts';

/** A user's folder with no node_modules, which is removed when the test ends. */
export function userFolder(files: Record<string, string> = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'skillhand user ')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const cacheDir = join(dir, '.cache');
  function write(more: Record<string, string>) {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content);
    }
  }
  write(files);
  const load = (options: Partial<LoadOptions> = {}) =>
    loadSkills({ dir, cacheDir, builtins: [], settings: {}, ...options });
  return { dir, cacheDir, write, load };
}

/** A skill.ts. `top` is on line 2 and `fields` on line 9, where they replace the defaults. */
export function skillSource(fields = '', top = '') {
  return `import { defineSkill, file, z } from 'skillhand/skill';
${top}
const defaults = {
  version: '1.0.0', description: 'Greets.', effect: 'none', input: z.object({}), output: z.object({}),
  run: () => ({ message: 'Hello.', data: {} }),
};
export default defineSkill({
...defaults,
${fields}
});
`;
}

/** A skill.yaml. `more` starts on line 7. */
export function skillYaml(more = '', version = '1.0.0') {
  return `version: ${version}
description: Greets.
effect: none
input: { type: object }
output: { type: object }
command: [python3, handler.py]
${more}`;
}
