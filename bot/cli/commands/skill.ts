import { describeSchema } from '../../catalog/arguments/describe-schema.ts';
import { schemaBreaks } from '../../catalog/compile/index.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import { describeProblem, folderOf, type Problem, Registry, type Skill } from '../../catalog/registry/registry.ts';
import { type Catalog, unknownSkill } from '../../catalog/templates/catalog.ts';
import { templateWarnings } from '../../catalog/templates/load-templates.ts';
import { allTools } from '../../engine/rights/offered.ts';
import { permissionOf } from '../../engine/rights/rights.ts';
import { UsageError } from '../../errors.ts';
import { openCatalog } from '../../homes/local/live-catalog.ts';
import { readSettings } from '../../homes/local/settings.ts';
import { routingWarnings } from '../../planner/router/routing-warnings.ts';
import { chosenDeployment } from '../connect.ts';
import { columns, EXIT, paint, print, printJson, tell } from '../output.ts';

interface Options {
  json?: boolean;
}

/** What the chosen stage runs, or else the folder as it is on disk. It needs no data folder, and no bot. */
export async function readCatalog(): Promise<Catalog> {
  const deployment = await chosenDeployment();
  if (deployment) return deployment.stage.catalog;
  const settings = readSettings(process.env);
  const { SLACK_BOT_TOKEN, SKILLHAND_MODEL } = settings.env;
  return (await openCatalog(settings, { workspace: Boolean(SLACK_BOT_TOKEN), model: Boolean(SKILLHAND_MODEL) }))
    .catalog;
}

export async function list({ json }: Options): Promise<number> {
  const { registry } = await readCatalog();
  const skills = registry.skills.toSorted((a, b) => a.manifest.id.localeCompare(b.manifest.id));
  for (const problem of registry.problems) tell(describeProblem(problem));
  const row = ({ manifest: { id, version, effect, description }, lacks }: Skill): string[] => [
    id,
    version,
    effect,
    lacks.length > 0 ? paint('dim', `off: it lacks ${lacks.join(', ')}`) : (description.split(/(?<=\.)\s/)[0] ?? ''),
  ];
  if (json) printJson(skills.map(listed));
  else print(columns([['SKILL', 'VERSION', 'EFFECT', ''], ...skills.map(row)]));
  return EXIT.ok;
}

export async function show(id: string, { json }: Options): Promise<number> {
  const { registry } = await readCatalog();
  const skill = registry.resolve(id);
  if (!skill) throw new UsageError(unknownSkill(registry, id));
  if (json) printJson(listed(skill));
  else print(describe(skill));
  return EXIT.ok;
}

export async function check({ json }: Options): Promise<number> {
  const catalog = await readCatalog();
  const { registry, templates, problems: faults } = catalog;
  const problems = [...faults, ...schemaBreaks(registry.skills)];
  const warnings = [...templateWarnings(templates, registry), ...(await routingProblems(catalog))];
  if (json) printJson({ problems, warnings });
  else {
    for (const problem of problems) print(`${paint('red', 'error')} ${describeProblem(problem)}`);
    for (const warning of warnings) print(`${paint('yellow', 'warning')} ${describeProblem(warning)}`);
    print(
      `Skills: ${registry.skills.length}. Templates: ${templates.length}. Errors: ${problems.length}. Warnings: ${warnings.length}.`,
    );
  }
  return problems.length > 0 ? EXIT.failed : EXIT.ok;
}

/** A skill that is off here may be on where it is deployed, so it is checked with the rest. */
async function routingProblems({ registry, templates, problems }: Catalog): Promise<Problem[]> {
  const allOn = {
    registry: new Registry(registry.skills.map((skill) => ({ ...skill, lacks: [] }))),
    templates: templates.map((template) => ({ ...template, lacks: [] })),
    problems,
  };
  const fileOf = (id: string): string =>
    folderOf(registry.resolve(id)) ?? templates.find(({ name }) => id === `project.${name}`)?.file ?? id;
  return (await routingWarnings(allTools(allOn))).map(({ id, ...warning }) => ({ file: fileOf(id), ...warning }));
}

function listed({ manifest, isDefault, lacks }: Skill): Manifest & { default: boolean; lacks: string[] } {
  return { ...manifest, default: isDefault, lacks };
}

function describe({ manifest, lacks }: Skill): string {
  const { id, version, description, input, uses } = manifest;
  const parameters = Object.entries(input.properties ?? {}).map(([name, field]) => [
    `  ${name}`,
    `${describeSchema(field)}${input.required?.includes(name) ? ', required' : ''}. ${field.description ?? ''}`,
  ]);
  const reach = [
    `network ${uses.network}`,
    ...uses.secrets,
    ...uses.env,
    ...uses.iam.flatMap(({ actions }) => actions),
  ];
  const facts = {
    Off: lacks.length > 0 && `it lacks ${lacks.join(', ')}`,
    Deprecated: manifest.deprecated,
    'Not for': manifest.not_for,
    Effect: `${manifest.effect}${manifest.idempotent ? ', idempotent' : ''}`,
    Permission: permissionOf(manifest),
    Uses: [...reach, ...(uses.storage ? [`storage (${uses.storage})`] : [])].join(', '),
    Limits: [`${manifest.timeout_ms / 1000} s, ${manifest.memory_mb} MB.`, manifest.limits].join(' '),
    Examples: manifest.examples.join(' | '),
  };
  const rows = Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return [`${paint('bold', `${id}@${version}`)}\n${description}`, columns(parameters), columns(rows)]
    .filter(Boolean)
    .join('\n\n');
}
