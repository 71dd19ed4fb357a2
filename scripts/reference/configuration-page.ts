import type { Schema } from './json-schemas.ts';
import { code, GENERATED, page, table } from './markdown.ts';
import { VARIABLES } from './variables.ts';

const HEADER = ['Key', 'Type', 'Default', 'Meaning'];

export function configurationPage(config: Schema): string {
  const variables = Object.entries(VARIABLES).flatMap(([topic, meanings]) => [
    `### ${topic}`,
    table(
      ['Variable', 'Meaning'],
      Object.entries(meanings).map(([name, meaning]) => [code(name), meaning]),
    ),
  ]);
  return page(
    '# Configuration',
    GENERATED,
    `A bot's folder may hold \`skillhand.yaml\` for what the team commits, and \`.env\` for secrets and what belongs to one
machine. Every part is optional. A fault in \`skillhand.yaml\` stops the bot from starting, and names the key.`,
    '## skillhand.yaml',
    'The first line gives an editor with YAML support completion and checks:',
    `\`\`\`yaml
# yaml-language-server: $schema=node_modules/skillhand/schemas/config.schema.json
skills: [data.*, docs.pdf_extract]
admins: ["@bot-admins"]
\`\`\``,
    'Below, `NAME` is a name that you choose, and `[]` is each item of a list.',
    table(HEADER, rowsOf(config, '')),
    '## Environment variables',
    `The environment wins over \`.env\`. A running bot takes up an edit of \`.env\` for skills, and needs a restart for the
variables below. The settings and secrets of each shipped skill are in [skills.md](skills.md). On
AWS, the bot's variables come from \`aws.bot_env\`, and its secrets from Secrets Manager.`,
    ...variables,
  );
}

/** A row for each key under `schema`, depth first. Keys that only repeat those of `parent` get one row in all. */
function rowsOf(schema: Schema, path: string, parent?: Schema): string[][] {
  const { items, additionalProperties: values, properties = {} } = schema;
  if (isSchema(items)) return rowsOf(items, `${path}[]`, parent);
  if (isSchema(values)) return rowsOf(values, `${path}.NAME`, parent);

  const keys = Object.keys(properties);
  const repeats = (key: string): boolean =>
    JSON.stringify(parent?.properties?.[key]) === JSON.stringify(properties[key]);
  if (keys.length > 0 && keys.every(repeats)) {
    return [[code(path), 'map', '', `Any of ${keys.map(code).join(', ')}, as above.`]];
  }
  return Object.entries(properties).flatMap(([key, field]) => {
    if (!isSchema(field)) return [];
    const name = path ? `${path}.${key}` : key;
    const fallback = schema.required?.includes(key) ? 'required' : defaultOf(field);
    return [[code(name), typeOf(field), fallback, field.description ?? ''], ...rowsOf(field, name, schema)];
  });
}

function typeOf(schema: Schema): string {
  if (schema.enum) return schema.enum.map((choice) => code(String(choice))).join(', ');
  if ('const' in schema) return code(String(schema.const));
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  return { array: 'list', object: 'map', string: 'text' }[String(schema.type)] ?? String(schema.type ?? 'any');
}

function defaultOf({ default: value }: Schema): string {
  return value === undefined || typeof value === 'object' ? '' : code(String(value));
}

function isSchema(value: unknown): value is Schema {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
