import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../package-root.ts';
import type { Problem } from '../registry/registry.ts';

/** A folder under `skills/<domain>/`. */
export interface SkillFolder {
  id: string;
  domain: string;
  name: string;
  /** The version in `name@1.2.0`. */
  pinned?: string;
  path: string;
  isShipped: boolean;
}

/** A folder with exactly one manifest. */
export interface Candidate extends SkillFolder {
  kind: keyof typeof MANIFEST_FILES;
  file: string;
}

export interface Discovery {
  /** The folders to load. */
  folders: SkillFolder[];
  /** Also has the shipped skills that were left off. */
  knownIds: Set<string>;
  problems: Problem[];
}

const MANIFEST_FILES = { typescript: 'skill.ts', program: 'skill.yaml' } as const;

/** A user's skill hides every version of a shipped one, even while it is broken. */
export function discover(dir: string, builtins: string[] | undefined): Discovery {
  const shippedRoot = realpathSync(join(packageRoot(), 'skills'));
  const ownRoot = join(dir, 'skills');
  const problems: Problem[] = [];
  const shipped = foldersUnder(shippedRoot, problems).map((folder) => ({ ...folder, isShipped: true }));
  const hasOwn = existsSync(ownRoot) && realpathSync(ownRoot) !== shippedRoot;
  const own = hasOwn ? foldersUnder(realpathSync(ownRoot), problems) : [];

  for (const choice of builtins ?? []) {
    if (shipped.some((folder) => chooses(choice, folder))) continue;
    const message = `"${choice}" matches no shipped skill. Give an id such as data.data_stats, or a domain as data.*.`;
    problems.push({ file: join(dir, 'skillhand.yaml'), field: 'skills', message });
  }
  const ownIds = new Set(own.map(({ id }) => id));
  const chosen = shipped.filter((folder) => builtins?.some((choice) => chooses(choice, folder)) ?? true);
  return {
    folders: [...chosen.filter(({ id }) => !ownIds.has(id)), ...own],
    knownIds: new Set([...ownIds, ...shipped.map(({ id }) => id)]),
    problems,
  };
}

export function toCandidate(folder: SkillFolder): Candidate | Problem {
  const [only, second] = manifestsIn(folder.path);
  if (!only) {
    return { file: folder.path, message: 'has no skill.ts or skill.yaml. Add one, or start the name with _.' };
  }
  if (second) return { file: second.file, message: 'A folder has skill.ts or skill.yaml, not both. Remove one.' };
  return { ...folder, ...only };
}

/** The skill.ts or skill.yaml of a skill's folder. */
export function manifestFile(folder: string): string {
  return manifestsIn(folder)[0]?.file ?? join(folder, MANIFEST_FILES.typescript);
}

function manifestsIn(path: string): Pick<Candidate, 'kind' | 'file'>[] {
  const kinds = ['typescript', 'program'] as const;
  return kinds.map((kind) => ({ kind, file: join(path, MANIFEST_FILES[kind]) })).filter(({ file }) => existsSync(file));
}

function chooses(choice: string, { id, domain }: SkillFolder): boolean {
  return choice === id || choice === `${domain}.*`;
}

function foldersUnder(root: string, problems: Problem[]): SkillFolder[] {
  return subfolders(root).flatMap((domain) => {
    const [misplaced] = manifestsIn(join(root, domain));
    if (misplaced) {
      problems.push({ file: misplaced.file, message: `needs a domain. Move it to skills/<domain>/${domain}/.` });
      return [];
    }
    return subfolders(join(root, domain)).map((folderName) => {
      const [name = '', pinned] = folderName.split(/@(.*)/);
      return { id: `${domain}.${name}`, domain, name, pinned, path: join(root, domain, folderName), isShipped: false };
    });
  });
}

function subfolders(path: string): string[] {
  return readdirSync(path)
    .filter((name) => !/^[_.]|^node_modules$/.test(name))
    .filter((name) => statSync(join(path, name), { throwIfNoEntry: false })?.isDirectory())
    .sort();
}
