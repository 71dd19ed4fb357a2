import { folderOf, type Problem, type Skill } from '../registry/registry.ts';
import type { Candidate } from './discover.ts';
import { fieldProblem } from './field-problem.ts';

/** A team's own skill may replace a shipped one, but an outside tool replaces nothing. Its id is then taken too. */
export function nameClash(
  { file }: Candidate,
  { manifest: { id, name }, source }: Skill,
  takenIds: Set<string>,
): Problem | undefined {
  if (source.kind !== 'mcp') return undefined;
  if (takenIds.has(id)) return fieldProblem(file, `tools.${name}`, `There is another skill ${id}. Rename this key.`);
  takenIds.add(id);
  return undefined;
}

export function conflictOf(
  { file, name, pinned }: Candidate,
  { manifest: { id, version, fallback } }: Skill,
  accepted: Skill[],
  knownIds: Set<string>,
): Problem | undefined {
  if (pinned !== undefined && pinned !== version) {
    const fix = `Change the version, or rename the folder to ${name}@${version}.`;
    return fieldProblem(file, 'version', `is ${version}, but the folder says ${pinned}. ${fix}`);
  }
  const twin = accepted.find(({ manifest }) => manifest.id === id && manifest.version === version);
  if (twin) {
    const fix = 'Raise the version there, or remove this folder.';
    return fieldProblem(file, 'version', `${version} is also the version in ${folderOf(twin)}. ${fix}`);
  }
  if (fallback !== undefined && !knownIds.has(fallback.replace(/@.*/, ''))) {
    return fieldProblem(file, 'fallback', `There is no skill ${fallback}. Give an id from \`skillhand skill list\`.`);
  }
  return undefined;
}
