import semver from 'semver';
import { folderOf, type Problem, Registry, type Skill } from '../registry/registry.ts';
import { manifestFile } from './discover.ts';
import { mismatches, withoutRefs } from './schema-mismatches.ts';

/**
 * Changes between live versions of one major version that would break a template: input that is no longer accepted,
 * or output that is no longer promised. As with `^`, each 0.x counts as a major version.
 */
export function schemaBreaks(skills: Skill[]): Problem[] {
  const registry = new Registry(skills);
  return skills.flatMap((older) => {
    const { id, version } = older.manifest;
    const newer = registry.versions(id).findLast(({ manifest }) => semver.gt(manifest.version, version));
    const isCompatible = newer && semver.satisfies(newer.manifest.version, `^${version}`, { includePrerelease: true });
    return isCompatible ? breaksBetween(older, newer) : [];
  });
}

function breaksBetween({ manifest: older }: Skill, skill: Skill): Problem[] {
  const [newer, folder] = [skill.manifest, folderOf(skill)];
  const file = folder ? manifestFile(folder) : newer.id;
  const nextMajor = semver.inc(older.version, 'major');
  const inputs = mismatches(withoutRefs(older.input), withoutRefs(newer.input), 'input');
  const outputs = mismatches(withoutRefs(newer.output), withoutRefs(older.output), 'output');
  return [...inputs, ...outputs].map(({ field, change }) => ({
    file,
    field,
    message: `${change} since ${older.version}. Undo the change, or make this version ${nextMajor}.`,
  }));
}
