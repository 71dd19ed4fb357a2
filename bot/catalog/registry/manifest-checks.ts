import { Ajv2020 } from 'ajv/dist/2020.js';
import validVersion from 'semver/functions/valid.js';
import { messageOf } from '../../errors.ts';
import type { JsonSchema } from './json-schema.ts';
import type { Manifest } from './manifest.ts';
import { ManifestError } from './manifest-error.ts';

/** The bot's own secrets and settings, and the variables that decide how a skill's process runs. */
const RESERVED_VARIABLES = [
  /^(SKILLHAND|LAMBDA|AWS_LAMBDA|AWS_CONTAINER|LD|DYLD)_/,
  /^SLACK_(BOT_TOKEN|APP_TOKEN|SIGNING_SECRET)(_ARN)?$/,
  /^OPENAI_API_KEY(_ARN)?$/,
  /^AWS_(ACCESS_KEY|ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|EXECUTION_ENV)$/,
  /^(_HANDLER|_X_AMZN_TRACE_ID|NODE_OPTIONS|PATH)$/,
];

/** The rules that span fields, or that a field's type cannot state. Throws a `ManifestError`. */
export function checkManifest(manifest: Manifest): void {
  const { id, version, fallback } = manifest;
  if (validVersion(version) !== version) {
    throw new ManifestError('version', `"${version}" is not a semantic version. Write three numbers, such as 1.0.0.`);
  }
  if (fallback === id) throw new ManifestError('fallback', 'names the skill itself. Use max_retries to try again.');
  checkUses(manifest);
  checkSchemas(manifest);
  checkParameterNames(manifest);
  checkPatterns(manifest);
}

function checkUses({ domain, uses, requires = [] }: Manifest): void {
  const lists = { 'uses.secrets': uses.secrets, 'uses.env': uses.env, requires };
  for (const [field, names] of Object.entries(lists)) {
    const reserved = names.find((name) => RESERVED_VARIABLES.some((pattern) => pattern.test(name.toUpperCase())));
    if (!reserved) continue;
    throw new ManifestError(field, `${reserved} belongs to the bot or the runtime. Give the skill its own variable.`);
  }
  const exposed = uses.env.find((name) => uses.secrets.includes(name));
  if (exposed) throw new ManifestError('uses.env', `${exposed} is also a secret. List it under secrets alone.`);
  if (uses.network === 'none' && (uses.secrets.length > 0 || uses.iam.length > 0)) {
    throw new ManifestError('uses.network', 'secrets and iam need a network. Set it to internet or vpc.');
  }
  if (uses.instead_of && !(uses.connection && uses.secrets.includes(uses.instead_of))) {
    throw new ManifestError('uses.instead_of', 'names one of uses.secrets, which uses.connection takes the place of.');
  }
  if (uses.shared_knowledge && !(domain === 'knowledge' && uses.storage)) {
    throw new ManifestError(
      'uses.shared_knowledge',
      'is for skills of the knowledge domain that declare uses.storage.',
    );
  }
}

let ajv: Ajv2020 | undefined;

function checkSchemas(manifest: Manifest): void {
  if (manifest.input.type !== 'object') {
    throw new ManifestError('input', 'must describe named parameters. Use type: object, or z.object({ ... }).');
  }
  for (const field of ['input', 'output'] as const) checkSchema(field, manifest[field]);
}

export function checkSchema(field: string, schema: JsonSchema): void {
  ajv ??= new Ajv2020({ strict: false, validateFormats: false, addUsedSchema: false, code: { optimize: false } });
  const [error] = ajv.validateSchema(schema) ? [] : (ajv.errors ?? []);
  if (error) {
    const choices = error.params.allowedValues ? `: ${error.params.allowedValues.join(', ')}` : '';
    throw new ManifestError(field + error.instancePath.replaceAll('/', '.'), `${error.message}${choices}.`);
  }
  try {
    ajv.compile(schema);
  } catch (cause) {
    throw new ManifestError(field, `is not a usable JSON Schema (draft 2020-12): ${messageOf(cause)}`);
  } finally {
    ajv.removeSchema(schema);
  }
}

function checkParameterNames(manifest: Manifest): void {
  const named = {
    aliases: Object.keys(manifest.aliases),
    destinations: manifest.destinations,
    sensitive: manifest.sensitive,
    no_effect_when: Object.keys(manifest.no_effect_when ?? {}),
  };
  for (const [field, names] of Object.entries(named)) requireParameters(manifest, field, names);

  if (manifest.no_effect_when && named.no_effect_when.length === 0) {
    throw new ManifestError('no_effect_when', 'is empty. Name a parameter and its values, or remove it.');
  }
  const owners = new Map(parametersOf(manifest).map((name) => [name, name]));
  for (const [parameter, aliases] of Object.entries(manifest.aliases)) {
    for (const alias of aliases) {
      const owner = owners.get(alias) ?? parameter;
      if (owner !== parameter) {
        throw new ManifestError(`aliases.${parameter}`, `"${alias}" already stands for ${owner}. Remove it here.`);
      }
      owners.set(alias, parameter);
    }
  }
}

function checkPatterns(manifest: Manifest): void {
  for (const [index, pattern] of manifest.patterns.entries()) {
    const field = `patterns.${index}`;
    try {
      new RegExp(pattern);
    } catch (error) {
      throw new ManifestError(field, `${messageOf(error)}. Use JavaScript's syntax, with (?<name>...) for a group.`);
    }
    // An empty alternative always matches, and a match lists every named group.
    const groups = new RegExp(`|${pattern}`).exec('')?.groups ?? {};
    const names = Object.keys(groups).map((name) => name.replace(/__.*/, ''));
    requireParameters(manifest, field, names);
  }
}

function requireParameters(manifest: Manifest, field: string, names: string[]): void {
  const parameters = parametersOf(manifest);
  const stray = names.find((name) => !parameters.includes(name));
  if (stray === undefined) return;
  const choices = parameters.length > 0 ? `Use one of: ${parameters.join(', ')}.` : 'Add it to input.';
  throw new ManifestError(field, `"${stray}" is not a parameter. ${choices}`);
}

function parametersOf(manifest: Manifest): string[] {
  return Object.keys(manifest.input.properties ?? {});
}
