import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import { schemaBreaks } from '../../catalog/compile/index.ts';
import type { Config } from '../../catalog/config/config.ts';
import { describeProblem } from '../../catalog/registry/registry.ts';
import { type Catalog, callsOf } from '../../catalog/templates/catalog.ts';
import { templateWarnings } from '../../catalog/templates/load-templates.ts';
import { suggestion } from '../../catalog/templates/suggestion.ts';
import { packageRoot } from '../../package-root.ts';
import { type CheckResult, failed, note, ok } from './examination.ts';

/** A Slack user id, an email address or a user group. */
const PERSON_OR_GROUP = /^[UW][A-Z0-9]+$|@/;

export function checkNode(version: string): CheckResult {
  const { engines } = JSON.parse(readFileSync(join(packageRoot(), 'package.json'), 'utf8'));
  if (satisfies(version, engines.node)) return ok(`Version ${version}.`);
  return failed(`Version ${version} is too old. Install a version ${engines.node}.`);
}

export function checkAdmins({ admins }: Config): CheckResult {
  if (admins.length > 0) return ok(`Valid. Admins: ${admins.join(', ')}.`);
  return note('Valid, but nobody in Slack is an admin. List an email address under admins in skillhand.yaml.');
}

export function checkCatalog({ registry, templates, problems }: Catalog): CheckResult[] {
  const off = registry.skills.filter(({ lacks }) => lacks.length > 0);
  const offTemplates = templates.filter(({ lacks }) => lacks.length > 0);
  return [
    ok(
      `Skills that are on: ${registry.skills.length - off.length}. Templates: ${templates.length - offTemplates.length}.`,
    ),
    ...[...problems, ...schemaBreaks(registry.skills)].map((problem) => failed(describeProblem(problem))),
    ...templateWarnings(templates, registry).map((warning) => note(describeProblem(warning))),
    // A secret may be set elsewhere, but a connection is missing everywhere.
    ...off.map(({ manifest, lacks }) =>
      (lacks.some((it) => it.startsWith('the connection ')) ? failed : note)(
        `${manifest.id} is off: it lacks ${lacks.join(', ')}.`,
      ),
    ),
    ...offTemplates.map(({ name, lacks }) => note(`The template ${name} is off: it lacks ${lacks.join(', ')}.`)),
  ];
}

/** An approver whose name means nobody leaves each run waiting until its approval expires. */
export function checkApprovers(
  { templates }: Pick<Catalog, 'templates'>,
  { roles }: Pick<Config, 'roles'>,
): CheckResult[] {
  const known = ['admins', 'members', ...Object.keys(roles)];
  return templates.flatMap((template) => {
    const approvers = new Set(callsOf(template).flatMap(({ approvers = [] }) => approvers));
    const strays = [...approvers].filter((name) => !PERSON_OR_GROUP.test(name) && !known.includes(name));
    return strays.map((name) =>
      failed(
        `The template ${template.name} needs approval by ${name}, which is no role. ${suggestion(name, known)} ` +
          'A user group starts with @.',
      ),
    );
  });
}
