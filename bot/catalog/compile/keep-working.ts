import { folderOf, type Skill } from '../registry/registry.ts';
import type { LoadedSkills } from './load-skills.ts';

/** After a reload, a skill that an edit broke goes on as it was, and its problem is still reported. */
export function keepWorking(previous: { skills: Skill[] }, next: LoadedSkills): LoadedSkills {
  const kept = previous.skills.filter(
    (old) => next.brokenFolders.includes(folderOf(old) ?? '') && !next.skills.some((skill) => clashes(old, skill)),
  );
  return { ...next, skills: [...next.skills, ...kept].sort((a, b) => a.manifest.id.localeCompare(b.manifest.id)) };
}

function clashes(a: Skill, b: Skill): boolean {
  if (a.manifest.id !== b.manifest.id) return false;
  return a.manifest.version === b.manifest.version || (a.isDefault && b.isDefault);
}
