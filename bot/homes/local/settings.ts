import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { UsageError } from '../../errors.ts';
import type { SlackAccess } from '../../slack/workspace.ts';

export type Env = Record<string, string | undefined>;

/** Where one machine keeps things, and its environment with `.env` beneath it. */
export interface Settings {
  env: Env;
  /** The same, with `.env` as it is now. */
  currentEnv(): Env;
  dir: string;
  dataDir: string;
  cacheDir: string;
}

export function readSettings(processEnv: Env): Settings {
  const dir = resolve(processEnv.SKILLHAND_DIR || '.');
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(
      `SKILLHAND_DIR is ${dir}, which is not a folder. Set it to the folder with skills/ and templates/.`,
    );
  }
  const dotEnv = join(dir, '.env');
  const currentEnv = (): Env => ({
    ...(existsSync(dotEnv) ? parseEnv(readFileSync(dotEnv, 'utf8')) : {}),
    ...processEnv,
  });
  const env = currentEnv();
  return {
    env,
    currentEnv,
    dir,
    dataDir: resolve(env.SKILLHAND_DATA_DIR || join(dir, '.skillhand')),
    cacheDir: env.SKILLHAND_CACHE_DIR || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'skillhand'),
  };
}

export function slackAccessOf({ SLACK_BOT_TOKEN: token, SLACK_API_URL: apiUrl }: Env): SlackAccess | undefined {
  if (apiUrl && !(URL.canParse(apiUrl) && /^https?:.*\/api\/?$/.test(apiUrl))) {
    throw new UsageError('SLACK_API_URL is not valid. Set it to a URL that ends in /api/, or unset it.');
  }
  return token ? { token: token.trim(), apiUrl: apiUrl ? apiUrl.replace(/\/?$/, '/') : undefined } : undefined;
}

export function portOf({ PORT: given }: Env): number {
  const port = Number(given || 3000);
  if (Number.isInteger(port) && port >= 0 && port <= 65_535) return port;
  throw new UsageError(`PORT is "${given}". Set it to a number from 0 to 65535.`);
}

/** A `catch` handler for starting a server. */
export function explainListenFault(error: NodeJS.ErrnoException & { port?: number; address?: string }): never {
  if (error.code === 'EADDRINUSE' || error.code === 'EACCES') {
    throw new UsageError(`Port ${error.port} is in use, or closed to this user. Set PORT to another.`);
  }
  if (error.syscall !== 'listen' && error.syscall !== 'getaddrinfo') throw error;
  throw new UsageError(`HOST is not an address of this machine (${error.message}). Set it to one, such as 127.0.0.1.`);
}

/** Where browsers reach the bot, if that is not where it listens. */
export function publicUrlOf({ SKILLHAND_PUBLIC_URL: url }: Env): string | undefined {
  if (url && !/^https?:$/.test(URL.parse(url)?.protocol ?? ''))
    throw new UsageError(`SKILLHAND_PUBLIC_URL is "${url}". Give an address such as https://bot.example.`);
  return url?.replace(/\/+$/, '') || undefined;
}
