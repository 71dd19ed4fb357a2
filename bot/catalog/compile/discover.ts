import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { packageRoot } from '../../package-root.ts';
import { mainFileAmong } from '../playbooks/open-playbook.ts';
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

const MANIFEST_FILES = {
  typescript: 'skill.ts',
  program: 'skill.yaml',
  mcp: 'mcp.yaml',
  playbook: 'SKILL.md',
} as const;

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
    return {
      file: folder.path,
      message: 'has no skill.ts or skill.yaml, nor a SKILL.md. Add one, or start the name with _.',
    };
  }
  if (second) {
    return {
      file: second.file,
      message: `A folder has ${basename(only.file)} or ${basename(second.file)}, not both. Remove one.`,
    };
  }
  return { ...folder, ...only };
}

/** The file that declares what is in a skill's folder. */
export function manifestFile(folder: string): string {
  return manifestsIn(folder)[0]?.file ?? join(folder, MANIFEST_FILES.typescript);
}

function manifestsIn(path: string): Pick<Candidate, 'kind' | 'file'>[] {
  const kinds = ['typescript', 'program', 'mcp'] as const;
  const found = kinds
    .map((kind) => ({ kind, file: join(path, MANIFEST_FILES[kind]) }))
    .filter(({ file }) => existsSync(file));
  // Beside code, a SKILL.md is only its notes.
  const main = found.length === 0 && existsSync(path) && mainFileAmong(readdirSync(path));
  return main ? [{ kind: 'playbook', file: join(path, main) }] : found;
}

function chooses(choice: string, { id, domain }: SkillFolder): boolean {
  return choice === id || choice === `${domain}.*`;
}

function foldersUnder(root: string, problems: Problem[]): SkillFolder[] {
  return subfolders(root).flatMap((domain) => {
    const [misplaced] = manifestsIn(join(root, domain));
    const hasSkills = subfolders(join(root, domain)).some((name) => manifestsIn(join(root, domain, name)).length > 0);
    // Other agents keep theirs directly under skills/.
    if (misplaced?.kind === 'playbook' && !hasSkills) return [folderAt(join(root, domain), 'playbooks')];
    if (misplaced && misplaced.kind !== 'playbook') {
      problems.push({ file: misplaced.file, message: `needs a domain. Move it to skills/<domain>/${domain}/.` });
      return [];
    }
    return subfolders(join(root, domain)).map((name) => folderAt(join(root, domain, name), domain));
  });
}

function folderAt(path: string, domain: string): SkillFolder {
  const [given = '', pinned] = basename(path).split(/@(.*)/);
  // A playbook's folder keeps the name that other agents know it by.
  const isPlaybook = manifestsIn(path)[0]?.kind === 'playbook';
  const name = isPlaybook
    ? given
        .toLowerCase()
        .replace(/[-. ]/g, '_')
        .replace(/^(?=\d)/, 'playbook_')
    : given;
  return { id: `${domain}.${name}`, domain, name, pinned, path, isShipped: false };
}

function subfolders(path: string): string[] {
  return readdirSync(path)
    .filter((name) => !/^[_.]|^node_modules$/.test(name))
    .filter((name) => statSync(join(path, name), { throwIfNoEntry: false })?.isDirectory())
    .sort();
}
