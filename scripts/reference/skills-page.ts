import { join } from 'node:path';
import { describeSchema } from '../../bot/catalog/arguments/describe-schema.ts';
import { loadSkills } from '../../bot/catalog/compile/index.ts';
import { ownPackage } from '../../bot/catalog/compile/own-package.ts';
import { describeProblem, type Skill } from '../../bot/catalog/registry/registry.ts';
import { permissionOf } from '../../bot/engine/rights/rights.ts';
import { builtinSkills } from '../../bot/homes/builtins.ts';
import { packageRoot } from '../../bot/package-root.ts';
import { code, GENERATED, page, table } from './markdown.ts';

export async function skillsPage(): Promise<string> {
  const shipped = await shippedSkills();
  const builtIn = builtinSkills({ workspace: false, model: false }).toSorted((a, b) =>
    a.manifest.id.localeCompare(b.manifest.id),
  );
  return page(
    '# Skills',
    GENERATED,
    `List the shipped skills that you want under \`skills:\` in \`skillhand.yaml\`, by id or as \`domain.*\`. Without that
key, each is on if it has its libraries and settings. \`skillhand skill check\` prints the command that installs what a
listed skill lacks, and [connections.md](connections.md) explains the settings. Built-in skills run inside the bot, since
they need Slack, the model or its records. They need no listing.`,
    table(['Skill', 'Does', 'Effect', 'Permission'], [...shipped, ...builtIn].map(summaryRow)),
    '## Shipped skills',
    ...shipped.flatMap(section),
    '## Built-in skills',
    ...builtIn.flatMap(section),
  );
}

async function shippedSkills(): Promise<Skill[]> {
  const dir = packageRoot();
  const cacheDir = join(dir, 'node_modules', '.cache', 'skillhand-tests');
  const { skills, problems } = await loadSkills({ dir, cacheDir, settings: {} });
  if (problems.length > 0) throw new Error(problems.map(describeProblem).join('\n'));
  return skills.filter(({ isDefault }) => isDefault);
}

function summaryRow({ manifest }: Skill): string[] {
  const { id, description, effect } = manifest;
  const [firstSentence = ''] = description.split(/(?<=\.)\s/);
  return [`[${code(id)}](#${id.replace('.', '')})`, firstSentence, effect, permissionOf(manifest)];
}

function section({ manifest, source, lacks }: Skill): string[] {
  const { id, version, description, input, uses, packages, examples } = manifest;
  const parameters = Object.entries(input.properties ?? {}).map(([name, field]) => [
    code(name),
    `${describeSchema(field)}${input.required?.includes(name) ? ', required' : ''}`,
    `${field.description ?? ''}${field.default === undefined ? '' : ` Default: ${code(JSON.stringify(field.default))}.`}`,
  ]);
  const { peerDependencies } = ownPackage();
  const facts = {
    Example: examples.slice(0, 1).map((example) => `"${example}"`),
    'Not for': [manifest.not_for],
    Limits: [manifest.limits],
    Needs: source.kind === 'builtin' ? lacks : (manifest.requires ?? uses.secrets).map(code),
    Secrets: uses.secrets.map(code),
    Settings: uses.env.map(code),
    Network: uses.network === 'none' ? [] : [uses.network],
    IAM: uses.iam.flatMap(({ actions }) => actions).map(code),
    Storage: uses.shared_knowledge ? [uses.storage, 'and reads what channels share'] : [uses.storage],
    Embeddings: uses.embeddings ? ["the bot's"] : [],
    Libraries: packages.filter((name) => name in peerDependencies).map(code),
  };
  const lines = Object.entries(facts)
    .filter(([, values]) => values.some(Boolean))
    .map(([label, values]) => `- ${label}: ${values.join(', ')}`);
  return [
    `### ${id}`,
    `${description} Version ${version}.`,
    parameters.length > 0 ? table(['Parameter', 'Takes', 'Meaning'], parameters) : '',
    lines.join('\n'),
  ];
}
