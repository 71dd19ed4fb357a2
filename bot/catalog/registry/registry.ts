import compareDescending from 'semver/functions/rcompare.js';
import satisfies from 'semver/functions/satisfies.js';
import type { Manifest } from './manifest.ts';
import { nearest } from './nearest.ts';
import type { ProcessSkill, SkillSource } from './source.ts';

/** One version of a skill, with what a home needs to know to run it. */
export interface Skill<Source extends SkillSource = SkillSource> {
  manifest: Manifest;
  /** True for the plain folder, false for `name@1.2.0/`. */
  isDefault: boolean;
  /** Why the skill is off, such as `the secret GITHUB_TOKEN`. Empty when it can run. */
  lacks: string[];
  source: Source;
}

/** The function that runs a skill, if one does. */
export function functionOf({ manifest, source }: Skill): ProcessSkill | undefined {
  return source.kind === 'process' ? { manifest, source } : source.kind === 'mcp' ? source.server : undefined;
}

/** Each function once. */
export function functionsOf(skills: Skill[]): ProcessSkill[] {
  const all = skills.flatMap((skill) => functionOf(skill) ?? []);
  return [...new Map(all.map((it) => [`${it.manifest.id}@${it.manifest.version}`, it])).values()];
}

export function folderOf(skill: Skill | undefined): string | undefined {
  return skill?.source.kind === 'playbook' ? skill.source.folder : skill && functionOf(skill)?.source.folder;
}

/** JSON Schema allows names that it does not list, but zod drops them unseen, and so do most MCP servers. */
export function dropsUnlistedNames({ source }: Skill): boolean {
  return !(source.kind === 'process' && source.runtime === 'program');
}

/** A skill or template that could not be loaded. */
export interface Problem {
  file: string;
  line?: number;
  field?: string;
  /** What is wrong, and the fix. */
  message: string;
}

export function describeProblem({ file, line, field, message }: Problem): string {
  return `${file}${line ? `:${line}` : ''}: ${field ? `${field}: ` : ''}${message}`;
}

/** Every skill with its versions. It survives JSON: `new Registry(parsed.skills, parsed.problems)`. */
export class Registry {
  /** All versions of all skills. */
  readonly skills: Skill[];
  readonly problems: Problem[];
  readonly #versionsById = new Map<string, Skill[]>();

  constructor(skills: Skill[], problems: Problem[] = []) {
    this.skills = skills;
    this.problems = problems;
    for (const skill of skills.toSorted((a, b) => compareDescending(a.manifest.version, b.manifest.version))) {
      this.#versionsById.set(skill.manifest.id, [...this.versions(skill.manifest.id), skill]);
    }
  }

  /** The default version of each skill, including skills that are off. */
  defaults(): Skill[] {
    return this.skills.filter((skill) => skill.isDefault);
  }

  /** Highest first. */
  versions(id: string): Skill[] {
    return [...(this.#versionsById.get(id) ?? [])];
  }

  /** Takes `id`, `id@1.2.0` or `id@^1`. A range gives the default version if that fits, else the highest that does. */
  resolve(spec: string): Skill | undefined {
    const [id = '', range, ...excess] = spec.split('@');
    if (excess.length > 0) return undefined;
    const versions = this.versions(id);
    if (range === undefined) return versions.find((skill) => skill.isDefault);
    const fitting = versions.filter((skill) => satisfies(skill.manifest.version, range));
    return fitting.find((skill) => skill.isDefault) ?? fitting[0];
  }

  /** The ids that a mistyped one may have meant, best first. */
  nearest(spec: string): string[] {
    return nearest(spec.replace(/@.*/s, ''), [...this.#versionsById.keys()]);
  }
}
