import { lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { filesIn } from '../../catalog/compile/fingerprint.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { packageRoot } from '../../package-root.ts';

/** Contents, by path within the folder that they are meant for. */
export type Files = Map<string, string | Buffer>;

/**
 * One of the folders under `scaffold/`, with each `__NAME__` filled in. npm packs neither .gitignore nor .npmrc,
 * so a name that should start with a dot starts there with an underscore.
 */
export function readScaffold(kind: 'repository' | 'typescript' | 'python', values: Record<string, string>): Files {
  const folder = join(packageRoot(), 'scaffold', kind);
  const filled = (file: string): string =>
    readFileSync(file, 'utf8').replace(/__([A-Z]+)__/g, (blank, name: string) => values[name] ?? blank);
  return new Map(filesIn(folder).map((file) => [relative(folder, file).replace(/^_/, '.'), filled(file)]));
}

export function refuseToOverwrite(dir: string, paths: string[]): void {
  const taken = explained(dir, () => paths.filter((path) => lstatSync(join(dir, path), { throwIfNoEntry: false })));
  if (taken.length === 0) return;
  const fix = 'Nothing was written. Move them away, or choose another folder.';
  throw new UsageError(`These are already in ${dir}: ${taken.join(', ')}. ${fix}`);
}

export function writeNew(dir: string, files: Files): void {
  refuseToOverwrite(dir, [...files.keys()]);
  explained(dir, () => {
    for (const path of files.keys()) mkdirSync(dirname(join(dir, path)), { recursive: true });
    for (const [path, content] of files) writeFileSync(join(dir, path), content, { flag: 'wx' });
  });
}

function explained<T>(dir: string, touchDisk: () => T): T {
  try {
    return touchDisk();
  } catch (error) {
    throw new UsageError(
      `Files cannot be made in ${dir} (${messageOf(error)}). Choose a folder that you can write to.`,
    );
  }
}
