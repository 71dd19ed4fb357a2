import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ManifestError } from '../../catalog/registry/manifest-error.ts';
import { suggestion } from '../../catalog/templates/suggestion.ts';
import { UsageError } from '../../errors.ts';
import { readSettings } from '../../homes/local/settings.ts';
import { packageRoot } from '../../package-root.ts';
import { refuseToOverwrite, writeNew } from '../../workbench/authoring/scaffold.ts';
import { type Api, readApi } from '../../workbench/openapi/document.ts';
import { snakeCase } from '../../workbench/openapi/names.ts';
import { type ImportedSkill, toSkill } from '../../workbench/openapi/to-skill.ts';
import { columns, EXIT, print, tell } from '../output.ts';

interface ImportOptions {
  operation?: string[];
  domain?: string;
  baseUrl?: string;
}

/** Writes every chosen skill, or none. */
export async function importSkills(file: string, options: ImportOptions): Promise<number> {
  const api = await readApi(file);
  if (api.guess) tell(`Read ${file} as ${api.guess}. If letters look wrong, save it as UTF-8.`);
  if (api.operations.length === 0) throw new UsageError(`${file} has no operations under paths.`);
  if (!options.operation) return list(api);

  const domain = options.domain ?? snakeCase(api.title).replace(/_api$/, '');
  if (!/^[a-z][a-z0-9_]*$/.test(domain)) {
    throw new UsageError(`"${domain}" cannot be a domain. Give one in lower case, such as --domain billing.`);
  }
  const skills = [...new Set(options.operation)].map((id) => imported(api, id, domain, options.baseUrl));
  const names = skills.map(({ name }) => name);
  const twin = names.find((name, at) => names.indexOf(name) < at);
  if (twin) throw new UsageError(`Two operations would both be ${domain}.${twin}. Import one into another --domain.`);

  const folder = join(readSettings(process.env).dir, 'skills', domain);
  refuseToOverwrite(folder, names);
  const shipped = names.find((name) => existsSync(join(packageRoot(), 'skills', domain, name)));
  if (shipped) throw new UsageError(`${domain}.${shipped} would replace a shipped skill. Choose another --domain.`);
  writeNew(folder, new Map(skills.map(({ name, yaml }) => [join(name, 'skill.yaml'), yaml])));

  for (const { name, notes } of skills) {
    print([`Made ${domain}.${name} in ${relative('.', join(folder, name, 'skill.yaml'))}.`, ...notes].join('\n  '));
  }
  const secrets = new Set(skills.flatMap(({ secrets }) => secrets));
  for (const secret of secrets) print(`Set the secret ${secret} in .env to turn on the skills that use it.`);
  print(
    'Read each file: add examples in the words that people use, and an http.undo where a change can be taken back.',
  );
  return EXIT.ok;
}

function list({ operations }: Api): number {
  print(columns(operations.map(({ id, method, path, summary }) => [id, `${method} ${path}`, summary])));
  tell('Choose some with --operation ID...');
  return EXIT.ok;
}

function imported(api: Api, id: string, domain: string, baseUrl: string | undefined): ImportedSkill {
  const [operation, another] = api.operations.filter((each) => each.id === id);
  if (!operation) {
    const hint = suggestion(
      id,
      api.operations.map((each) => each.id),
    );
    throw new UsageError(`There is no operation ${id}. ${hint} Leave out --operation to list them.`);
  }
  if (another) throw new UsageError(`Several operations have the id ${id}. Give each its own in the file.`);
  try {
    return toSkill(api, operation, domain, baseUrl);
  } catch (error) {
    if (!(error instanceof UsageError || error instanceof ManifestError)) throw error;
    throw new UsageError(`${id} cannot be imported, so nothing was written. ${error.message}`);
  }
}
