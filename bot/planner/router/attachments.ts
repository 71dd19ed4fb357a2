import { fileArity } from '../../catalog/registry/json-schema.ts';
import type { Routable } from './router.ts';

/** The endings that a skill's file parameters accept, such as `.csv`. The empty ending accepts any file. */
export function acceptedEndings(skill: Routable): string[] {
  return Object.values(skill.input?.properties ?? {}).flatMap((parameter) => {
    const arity = fileArity(parameter);
    if (!arity || parameter['x-attach-when']) return [];
    const accept = (arity === 'many' ? parameter.items : parameter)?.['x-accept'];
    return Array.isArray(accept) ? accept.map((ending) => `.${ending}`.replace('..', '.').toLowerCase()) : [''];
  });
}

/** From 1, for a skill that names the type of an attached file, to -1, for one that takes only other types. */
export function attachmentMatch(endings: string[], attachments: string[]): number {
  if (endings.length === 0 || attachments.length === 0) return 0;
  if (attachments.some((name) => endings.some((ending) => ending && name.toLowerCase().endsWith(ending)))) return 1;
  return endings.includes('') ? 0.4 : -1;
}
