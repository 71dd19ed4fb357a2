import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import pLimit from 'p-limit';
import semver from 'semver';
import { discover } from '../../catalog/compile/discover.ts';
import { packageLocations } from '../../catalog/compile/packages.ts';
import type { Connection } from '../../catalog/config/connections.ts';
import { loadConfig } from '../../catalog/config/load-config.ts';
import { npxPackage, type Server } from '../../catalog/mcp/file.ts';
import { readServer } from '../../catalog/mcp/read-server.ts';
import { readTool } from '../../catalog/mcp/read-tool.ts';
import { ManifestError } from '../../catalog/registry/manifest-error.ts';
import { toManifest } from '../../catalog/registry/to-manifest.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { builtinSkills } from '../../homes/builtins.ts';
import { readSettings } from '../../homes/local/settings.ts';
import type { Model } from '../../planner/model/model.ts';
import { modelFromEnv } from '../../planner/model/model-from-env.ts';
import { npm } from '../../workbench/authoring/npm.ts';
import { type Address, setAddress } from '../../workbench/mcp/address.ts';
import { saveConnection } from '../../workbench/mcp/connection.ts';
import { type Found, listSigningIn, type Opener, type SignInOptions } from '../../workbench/mcp/list-signing-in.ts';
import { type Change, pinTools } from '../../workbench/mcp/pin-tools.ts';
import { PinnedFile } from '../../workbench/mcp/pinned-file.ts';
import { writeExamples } from '../../workbench/mcp/write-examples.ts';
import { EXIT, print, tell } from '../output.ts';

export interface McpOptions extends Address, SignInOptions {
  domain?: string;
  tool?: string[];
  examples?: boolean;
}

const REQUESTS_AT_ONCE = 4;

const SAYS: Record<Exclude<Change['kind'], 'same'>, (id: string, name: string) => string> = {
  new: (id) => `Pinned ${id}`,
  changed: (id) => `Changed: ${id}`,
  removed: (id) => `Removed ${id}, which the server no longer has`,
  gone: (id) => `The server no longer has ${id}. It holds your edits, so delete it yourself`,
  needed: (id) => `The server no longer has ${id}. Change each undo that names it, and then delete it`,
  broken: (id) => `Broken: ${id} cannot be used until you mend its entry`,
  unusable: (id) => `Could not pin ${id}, as its definition is wrong`,
  'left out': (_, name) => `The server has a new tool. To take it, add --tool ${name}`,
};

/** Pins a server's tools, or pins them again. Nothing is written unless the server has listed them. */
export async function importMcp(options: McpOptions, open: Opener = askToOpen): Promise<number> {
  const { domain = '' } = options;
  const machine = readSettings(process.env);
  const { dir } = machine;
  const settings = { ...machine, env: { ...loadConfig(dir).env, ...machine.env } };
  if (!/^[a-z][a-z0-9_]*$/.test(domain))
    throw new UsageError('Give the skills a domain in lower case, such as --domain tracker.');
  const file = new PinnedFile(join(dir, 'skills', domain, 'mcp', 'mcp.yaml'));
  if (file.isNew && !options.mcp && !options.mcpCommand) {
    throw new UsageError(
      `Give an OpenAPI file, --mcp URL or --mcp-command. No MCP server has been imported as ${domain}.`,
    );
  }
  const model = options.examples ? modelFromEnv(machine.env) : undefined;
  if (options.examples && !model) throw new UsageError('--examples needs a model. Set SKILLHAND_MODEL and its key.');

  setAddress(file, options, dir);
  installProgram(checkedServer(file, domain), dir);
  const { tools, protocol, found } = await listSigningIn(checkedServer(file, domain), settings, options, open);
  if (found) file.set(['uses', 'connection'], found.name);
  const server = checkedServer(file, domain);
  if (tools.length === 0) throw new UsageError('The server has no tools, so nothing was written.');
  if (server.offered?.length && !tools.some(({ name }) => server.offered?.includes(name))) {
    throw new UsageError(
      `${domain} is another server's, with none of these tools. Choose another --domain, or delete ${file.path}.`,
    );
  }
  file.set(['protocol'], protocol);
  const changes = pinTools(file, server, tools, { only: options.tool, taken: takenNames(dir, domain) });
  report(file, server, changes);
  if (Object.keys(file.tools).length === 0) throw new UsageError('No tool could be pinned, so nothing was written.');
  const isWhole = !model || (await addExamples(file, model));
  if (found) saveConnection(dir, found.name, found.connection, found.before);
  file.save();
  if (found) print(describeFound(found));

  print(`Wrote ${relative('.', file.path)}.`);
  if (file.isNew)
    print(
      'Review it: give each tool its effect, examples and undo. A tool with an effect needs approval for every call.',
    );
  const unset = server.requires?.filter((name) => !settings.env[name]) ?? [];
  if (unset.length > 0) print(`Its skills are off until you set ${unset.join(' and ')} in .env.`);
  const isSound = !changes.some(({ kind }) => kind === 'broken' || kind === 'needed');
  return isWhole && isSound ? EXIT.ok : EXIT.failed;
}

function askToOpen(url: string, { connection: { issuer, scopes }, before }: Found): void {
  const where = issuer
    ? ` at ${issuer}${before && before.issuer !== issuer ? `, no longer at ${before.issuer}` : ''}`
    : '';
  const what = scopes.length > 0 ? `, for ${scopes.join(', ')}` : '';
  tell(`The server asks for a sign-in${where}${what}. Open this in a browser on this machine:\n  ${url}`);
}

function describeFound({ name, connection, before }: Found): string {
  if (!before) return `Added the connection ${name} to skillhand.yaml. Each person signs in at their first use.`;
  const terms = ({ issuer, scopes }: Connection): string => `${issuer ?? ''} [${scopes.join(', ')}]`;
  return `Changed the connection ${name} in skillhand.yaml. Everyone signs in again.\n  - ${terms(before)}\n  + ${terms(connection)}`;
}

function checkedServer(file: PinnedFile, domain: string): Server {
  try {
    const server = readServer(domain, file.fields);
    const blank = { type: 'object' };
    toManifest(domain, 'mcp', {
      version: '1.0.0',
      description: domain,
      effect: 'none',
      input: blank,
      output: blank,
      uses: server.uses,
    });
    return server;
  } catch (error) {
    throw error instanceof ManifestError ? new UsageError(`Nothing was written. ${error.message}`) : error;
  }
}

/** The team's lock file then pins the program, as the import pins its tools. */
function installProgram({ command = [] }: Server, dir: string): void {
  const wanted = npxPackage(command);
  if (!wanted) return;
  const manifest = packageLocations(wanted.name, dir).find((path) => existsSync(path));
  const range = semver.validRange(wanted.spec.slice(wanted.name.length + 1)) ?? '*';
  if (
    manifest &&
    semver.satisfies(JSON.parse(readFileSync(manifest, 'utf8')).version, range, { includePrerelease: true })
  )
    return;
  tell(`Installing ${wanted.spec}, so that package-lock.json pins it.`);
  if (!npm(['install', '--save-exact', '--prefix', dir, wanted.spec], dir))
    throw new UsageError(`npm could not install ${wanted.spec}.`);
}

function takenNames(dir: string, domain: string): Set<string> {
  const builtIn = builtinSkills({ workspace: false, model: false }).map(({ manifest }) => manifest.id);
  const ids = [...discover(dir, undefined).knownIds, ...builtIn].filter((id) => id.startsWith(`${domain}.`));
  return new Set(ids.map((id) => id.slice(domain.length + 1)));
}

function report(file: PinnedFile, server: Server, changes: Change[]): void {
  const { tools } = file;
  for (const { kind, name, details } of changes) {
    if (kind === 'same') continue;
    const effect = kind === 'new' ? ` (effect: ${readTool(server, name, tools).manifest.effect})` : '';
    print([`${SAYS[kind](`${server.domain}.${name}`, name)}${effect}`, ...details].join('\n  '));
  }
  const same = changes.filter(({ kind }) => kind === 'same').length;
  if (same > 0) print(`Unchanged: ${same}.`);
}

/** Returns whether every tool that lacked examples now has them. */
async function addExamples(file: PinnedFile, model: Model): Promise<boolean> {
  const lacking = Object.entries(file.tools).filter(([, entry]) => entry?.pinned && !entry.model_written_examples);
  const written = await pLimit(REQUESTS_AT_ONCE).map(lacking, async ([name, { pinned }]) => {
    try {
      const examples = await writeExamples(model, {
        name,
        description: pinned?.description,
        parameters: pinned?.inputSchema,
      });
      file.set(['tools', name, 'model_written_examples'], examples);
      return true;
    } catch (error) {
      tell(`${name} got no examples, because ${messageOf(error)}`);
      return false;
    }
  });
  print(`${model.name} wrote examples for ${written.filter(Boolean).length} of ${lacking.length} tools.`);
  return written.every(Boolean);
}
