import { posix } from 'node:path';
import type { Reply, SkillEvent } from '../../skill-api/protocol.ts';
import type { Problem, Skill } from '../registry/registry.ts';
import type { PlaybookSource } from '../registry/source.ts';

export const MAIN_FILE = 'SKILL.md';
const MAX_LISTED = 60;

/** A folder from macOS or Windows may spell it in another case, and works there. */
export function mainFileAmong(paths: string[]): string | undefined {
  return paths.includes(MAIN_FILE) ? MAIN_FILE : paths.find((path) => /^skill\.md$/i.test(path));
}

/** To call a playbook is to read it, or one of its files. */
export function openPlaybook({ manifest, source }: Skill<PlaybookSource>, { input }: SkillEvent): Reply {
  const { texts, scripts, unread } = source;
  const path = posix.normalize(String(input.file || MAIN_FILE));
  const others = Object.keys(texts).filter((it) => it !== MAIN_FILE && !scripts.includes(it));
  if (!Object.hasOwn(texts, path)) {
    const why = unread.includes(path) ? `${path} is not text, or is too large` : `There is no file ${path}`;
    return { code: 404, message: `${why}. The files of ${manifest.id} are: ${listed([MAIN_FILE, ...others])}.` };
  }
  const isMain = path === MAIN_FILE;
  // These lead, so that they outlast a cut.
  const notes = [
    isMain && others.length > 0 && `Its other files, to open when they are needed: ${listed(others)}.`,
    (isMain ? scripts.length > 0 : scripts.includes(path)) &&
      `Its scripts never run here: ${listed(scripts)}. Do that work with other skills, or say that it was not done.`,
  ].filter(Boolean);
  const text = [...notes.map((note) => `[${note}]`), texts[path]].join('\n\n');
  return { code: 200, message: isMain ? `Opened the playbook ${manifest.id}.` : `Read ${path}.`, data: { text } };
}

/** For `skill check`. */
export function playbookWarnings(skills: Skill[]): Problem[] {
  return skills.flatMap(({ source }) => {
    if (source.kind !== 'playbook') return [];
    const unread = source.unread.filter((path) => !source.scripts.includes(path));
    const missing = linksIn(source.texts[MAIN_FILE] ?? '').filter((path) => !isIn(source, path));
    const messages = [
      source.scripts.length > 0 &&
        `Its scripts never run: ${listed(source.scripts)}. Make a skill of any that it needs.`,
      unread.length > 0 &&
        `These cannot be opened, as they are not text, too large or outside the folder: ${listed(unread)}.`,
      missing.length > 0 && `It links to files that are not in its folder: ${listed(missing)}.`,
    ];
    return messages.flatMap((message) => (message ? [{ file: posix.join(source.folder, MAIN_FILE), message }] : []));
  });
}

function linksIn(markdown: string): string[] {
  const prose = markdown.replace(/```.*?```|`[^`\n]*`/gs, '');
  return [...prose.matchAll(/]\(([^\s():#%]+\.\w+)[)#]/g)].map(([, path = '']) => posix.normalize(path));
}

function isIn({ texts, unread }: PlaybookSource, path: string): boolean {
  return Object.hasOwn(texts, path) || unread.includes(path);
}

function listed(paths: string[]): string {
  return (
    paths.slice(0, MAX_LISTED).join(', ') + (paths.length > MAX_LISTED ? ` and ${paths.length - MAX_LISTED} more` : '')
  );
}
