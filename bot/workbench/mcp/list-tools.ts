import type { Server } from '../../catalog/mcp/file.ts';
import { accessOf } from '../../catalog/mcp/run/access.ts';
import { scopesWanted } from '../../catalog/mcp/run/protection.ts';
import { Session, statusOf } from '../../catalog/mcp/run/session.ts';
import type { ToolDefinition } from '../../catalog/registry/source.ts';
import { UsageError } from '../../errors.ts';
import type { Settings } from '../../homes/local/settings.ts';

const LIMIT_MS = 60_000;

export interface Listing {
  tools: ToolDefinition[];
  protocol: Server['protocol'];
}

export class ListRefusedError extends UsageError {
  /** What the server said that the token lacks. */
  scopes: string[] = [];
}

/** Asks a server for its tools. It is given what its calls will be given, so what it lacks shows now. */
export async function listTools(
  server: Server,
  { dir, env }: Pick<Settings, 'dir' | 'env'>,
  token?: string,
): Promise<Listing> {
  const unset = server.uses.secrets.find((name) => server.requires?.includes(name) && !env[name]);
  if (unset) throw new UsageError(`${unset} is not set. Set it in .env, and import again.`);
  const access = await accessOf(server, {
    secret: async (name) => env[name] ?? '',
    setting: (name) => env[name],
    context: { connection: token ? { name: '', access_token: token } : undefined },
  });
  const session = new Session({ ...server, protocol: 'auto' });
  const options = { signal: AbortSignal.timeout(LIMIT_MS), timeout: LIMIT_MS };
  try {
    await session.open(access, { dir, log: () => undefined }, options);
    const tools = await session.tools(options, true);
    return { tools, protocol: session.client.getProtocolEra() === 'modern' ? 'auto' : 'handshake' };
  } catch (error) {
    const which = `The MCP server ${server.url ?? `\`${server.command?.join(' ')}\``}`;
    if ([401, 403].includes(statusOf(error))) {
      const scopes = scopesWanted(error) ?? [];
      const unsent = token ? 'It did not accept the token.' : 'Put a token in .env, and name it with --secret NAME.';
      const fix = server.auth ? `Check ${server.auth.secret}.` : unsent;
      const wants = scopes.length > 0 ? `, for want of ${scopes.join(', ')}` : '';
      throw Object.assign(new ListRefusedError(`${which} refused to list its tools${wants}. ${fix}`), { scopes });
    }
    throw new UsageError(`${which} could not list its tools, so nothing was written: ${session.explain(error)}.`);
  } finally {
    await session.close();
  }
}
