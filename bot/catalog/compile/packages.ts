import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** `@scope/name/deep/file.js` gives `@scope/name`. */
export function packageNameOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

/** Each place where Node looks for a package's package.json on behalf of code in `folder`, nearest first. */
export function packageLocations(name: string, folder: string): string[] {
  const roots = createRequire(join(folder, 'skill.ts')).resolve.paths(`${name}/package.json`) ?? [];
  return roots.map((root) => join(root, name, 'package.json'));
}

export function isInstalled(name: string, folder: string): boolean {
  return packageLocations(name, folder).some((path) => existsSync(path));
}
