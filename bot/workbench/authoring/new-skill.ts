import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { UsageError } from '../../errors.ts';
import { packageRoot } from '../../package-root.ts';
import { readScaffold, writeNew } from './scaffold.ts';

export interface NewSkill {
  folder: string;
  files: string[];
  /** A request that reaches it with no model. */
  example: string;
}

const SKILL_ID = /^([a-z][a-z0-9_]*)\.([a-z][a-z0-9_]*)$/;

/** Writes a working skill, with its test and eval cases, into a bot's folder. */
export function newSkill(dir: string, id: string, language: 'typescript' | 'python'): NewSkill {
  const [, domain, name] = SKILL_ID.exec(id) ?? [];
  if (!domain || !name) {
    const rule = 'Each part has lower-case letters, digits and underscores, and starts with a letter.';
    throw new UsageError(`"${id}" is not a skill id. Write domain.name, such as billing.find_invoice. ${rule}`);
  }
  const folder = join(dir, 'skills', domain, name);
  if (existsSync(folder)) throw new UsageError(`${folder} already exists. Edit that skill, or choose another id.`);

  // The domain is part of the request, so that skills of one name in two domains do not answer to the same words.
  const words = id.split(/[._]+/).join(' ').trim();
  const installed = join(dir, 'node_modules', 'skillhand');
  const schemas = join(dir === packageRoot() ? dir : installed, 'schemas');
  const files = readScaffold(language, {
    ID: id,
    WORDS: words,
    SCHEMAS: relative(folder, schemas).replaceAll(sep, '/'),
  });
  writeNew(folder, files);
  return { folder, files: [...files.keys()], example: `${words}: hello` };
}
