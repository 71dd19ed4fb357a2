import { readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { type Bundle, type External, installedFolder } from '../../catalog/compile/bundle.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import { UsageError } from '../../errors.ts';
import { packageRoot } from '../../package-root.ts';
import { isSamePackage } from './image-lock.ts';
import { type LockedPackage, lockReader } from './locked-package.ts';

/** The packages that a TypeScript skill loads, by the name under which its bundle asks for each. */
export function neededPackages(manifest: Manifest, folder: string, bundle: Bundle): Map<string, LockedPackage> {
  const unused = unusedByRuntime(manifest, bundle);
  const imported = bundle.externals.filter(({ name, isRuntime }) => !(isRuntime && unused.includes(name)));
  const listed = manifest.packages
    .filter((name) => !imported.some(({ alias }) => alias === name))
    .map((name): External => ({ name, alias: name, from: folder, isRuntime: false }));

  const lockedAt = lockReader();
  const needed = new Map<string, LockedPackage>();
  for (const { name, alias, from } of [...imported, ...listed]) {
    const installed = installedFolder(name, from);
    if (!installed) throw new UsageError(`${manifest.id} needs the package ${name}. Run \`npm install ${name}\`.`);
    const isBundledWorkspace = !installed.split(sep).includes('node_modules');
    if (isBundledWorkspace) continue;
    const found = lockedAt(installed);
    const other = needed.get(alias) ?? found;
    if (!isSamePackage(found, other)) {
      const versions = [found.entry.version, other.entry.version].sort().join(' and ');
      throw new UsageError(`${manifest.id} imports ${name} as both ${versions}. Make its code use one version.`);
    }
    needed.set(alias, found);
  }
  return needed;
}

/** The runtime loads these on first use, which some skills never come to. */
function unusedByRuntime({ uses }: Manifest, { sources }: Bundle): string[] {
  const runtimeFolder = join(packageRoot(), 'bot', 'skill-api') + sep;
  // Both `call.readText` and the plain `readText` have this name.
  const readsText = sources.some(
    (file) => !file.startsWith(runtimeFolder) && readFileSync(file, 'utf8').includes('readText'),
  );
  return [
    ...(uses.secrets.length > 0 ? [] : ['@aws-sdk/client-secrets-manager']),
    ...(uses.storage ? [] : ['@aws-sdk/client-s3']),
    ...(readsText ? [] : ['jschardet', 'iconv-lite']),
  ];
}
