import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { UsageError } from '../../errors.ts';

/** The fields of a package-lock.json entry that an image needs. */
export interface LockEntry {
  /** Present when the package is installed under an alias. */
  name?: string;
  version?: string;
  resolved?: string;
  integrity?: string;
  inBundle?: boolean;
  os?: string[];
  cpu?: string[];
  libc?: string[];
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

interface LockFile {
  file: string;
  packages: Record<string, LockEntry>;
}

/** One package as a lock file records it. A lock file also lists the builds for other platforms. */
export interface LockedPackage {
  name: string;
  entry: LockEntry;
  /** Such as `node_modules/a/node_modules/b`. */
  key: string;
  lock: LockFile;
}

const IMAGE_PLATFORM = { os: 'linux', cpu: 'x64', libc: 'glibc' } as const;
const IMAGE_BUILD_NAME = /linux-x64(-gnu|-glibc)?$/;

/** Finds the lock file's record of an installed folder. Each lock file is read once. */
export function lockReader(): (folder: string) => LockedPackage {
  const locks = new Map<string, LockFile>();
  return (folder) => {
    const file = lockFileAbove(folder);
    const lock = locks.get(file) ?? { file, packages: JSON.parse(readFileSync(file, 'utf8')).packages ?? {} };
    locks.set(file, lock);
    const key = relative(dirname(file), folder).replaceAll(sep, '/');
    return locked(lock, key) ?? outOfStep(lock, `does not list ${key}`);
  };
}

/** What the package needs on the image's platform. Optional peers count only if the skill itself lists them. */
export function dependenciesOf(parent: LockedPackage): LockedPackage[] {
  const { dependencies, optionalDependencies = {}, peerDependencies = {}, peerDependenciesMeta } = parent.entry;
  const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta?.[name]?.optional);
  const names = new Set([...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers]);
  return [...names].sort().flatMap((name) => {
    const found = lookUp(parent, name);
    if (found) return fitsImage(found.entry) && !found.entry.inBundle ? [found] : [];
    const isOptional = name in optionalDependencies;
    if (isOptional && IMAGE_BUILD_NAME.test(name)) {
      const fix = 'Delete it and node_modules, then run `npm install`, which lists the builds for every platform.';
      throw new UsageError(`${parent.lock.file} lacks ${name}, which ${parent.name} needs on Lambda. ${fix}`);
    }
    return isOptional || peers.includes(name) ? [] : outOfStep(parent.lock, `does not list ${name}`);
  });
}

/** The places where Node looks for `name` on behalf of the package at `key`, nearest first. */
export function searchPath(key: string, name: string): string[] {
  const here = posix.join(key, 'node_modules', name);
  return key === '.' ? [here] : [here, ...searchPath(posix.dirname(key), name)];
}

function lookUp({ lock, key }: LockedPackage, name: string): LockedPackage | undefined {
  const found = searchPath(key, name).find((place) => place in lock.packages);
  return found === undefined ? undefined : locked(lock, found);
}

function locked(lock: LockFile, key: string): LockedPackage | undefined {
  const entry = lock.packages[key];
  if (!entry) return undefined;
  const manifest = join(dirname(lock.file), key, 'package.json');
  // A build for another platform is listed, but not installed.
  const { version } = existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')) : entry;
  const name = key.replace(/^.*node_modules\//, '');
  if (entry.resolved !== undefined && !/^https?:/.test(entry.resolved)) {
    const fix = 'Install it from a registry or a tarball URL, or make it a workspace, which is bundled.';
    throw new UsageError(`${lock.file}: an image cannot install ${name} from ${entry.resolved}. ${fix}`);
  }
  if (version !== entry.version) outOfStep(lock, `has ${name} ${entry.version}, but ${version} is installed`);
  return { name, entry, key, lock };
}

function fitsImage(entry: LockEntry): boolean {
  return (['os', 'cpu', 'libc'] as const).every((field) => {
    const listed = entry[field] ?? [];
    const wanted = IMAGE_PLATFORM[field];
    if (listed.includes(`!${wanted}`)) return false;
    return listed.includes(wanted) || listed.includes('any') || listed.every((each) => each.startsWith('!'));
  });
}

function lockFileAbove(folder: string): string {
  // Some packages ship their own lock file, which says nothing of this install.
  const [project = folder] = folder.split(`${sep}node_modules${sep}`);
  for (let dir = project; dir !== dirname(dir); dir = dirname(dir)) {
    if (existsSync(join(dir, 'package-lock.json'))) return join(dir, 'package-lock.json');
  }
  throw new UsageError(`${project} has no package-lock.json to pin an image's packages. Run \`npm install\` there.`);
}

function outOfStep({ file }: LockFile, fault: string): never {
  throw new UsageError(`${file} ${fault}. Run \`npm install\` beside it.`);
}
