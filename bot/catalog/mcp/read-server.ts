import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse } from 'yaml';
import { isRecord } from '../../is-record.ts';
import { packageRoot } from '../../package-root.ts';
import { MAX_TIMEOUT_MS } from '../../skill-api/declaration.ts';
import { ManifestError } from '../registry/manifest-error.ts';
import { parseField } from '../registry/parse-field.ts';
import { npxPackage, type Server, serverSchema } from './file.ts';

/** Reads `skills/<domain>/<folder>/mcp.yaml`. Throws a `ManifestError`, or YAML's own error. */
export function readServerFile(file: string): { server: Server; tools: Record<string, unknown> } {
  const fields: unknown = parse(readFileSync(file, 'utf8'), { merge: true, logLevel: 'error' });
  if (!isRecord(fields) || !isRecord(fields.tools))
    throw new ManifestError('tools', 'is missing. `skillhand skill import` writes it.');
  return { server: readServer(basename(dirname(dirname(file))), fields), tools: fields.tools };
}

/** All of an mcp.yaml but its tools, with what can be inferred. Throws a `ManifestError`. */
export function readServer(domain: string, { tools: _, ...given }: Record<string, unknown>): Server {
  const server = parseField('', serverSchema, given, 'mcp');
  const { url, command = [], auth, uses } = server;
  if (Boolean(url) === command.length > 0) throw new ManifestError('url', 'Give either a url or a command.');
  if (auth && !url) throw new ManifestError('auth', 'is for a url. A program gets uses.secrets as variables.');

  if (uses.connection && (auth || uses.instead_of))
    throw new ManifestError('uses.connection', 'cannot go with auth or instead_of. Remove one.');

  const secrets = [...new Set([...uses.secrets, ...(auth ? [auth.secret] : [])])];
  const isStated = isRecord(given.uses) && given.uses.network !== undefined;
  const network = isStated || !(url || uses.connection || secrets.length > 0) ? uses.network : 'internet';
  if (url && network === 'none')
    throw new ManifestError('uses.network', 'is none, but the server is remote. Remove it.');
  const named = command.flatMap((word) => /^(?:\.\/)?node_modules\/((?:@[^/]+\/)?[^/.][^/]*)\//.exec(word)?.[1] ?? []);
  const packages = [...new Set([...server.packages, ...named, npxPackage(command)?.name ?? []].flat())];
  // A program that lacks a variable falls back on a default of its own, and says nothing.
  const requires = server.requires ?? [...secrets, ...uses.env];
  return { ...server, domain, packages, requires, uses: { ...uses, secrets, network } };
}

/** The module of the one function that makes all of a server's calls. It is bundled as a skill.ts would be. */
export function serverEntry(server: Server): string {
  const { domain, uses, requires, packages, memory_mb, processes } = server;
  const fields = {
    version: '1.0.0',
    description: `Calls the MCP server of ${domain}.`,
    effect: 'irreversible',
    timeout_ms: MAX_TIMEOUT_MS,
    concurrency: processes,
    ...{ uses, requires, packages, memory_mb },
  };
  return `import { serverSkill } from ${JSON.stringify(join(packageRoot(), 'bot/catalog/mcp/run/server-skill.ts'))};
export default serverSkill(...JSON.parse(${JSON.stringify(JSON.stringify([server, fields]))}));`;
}
