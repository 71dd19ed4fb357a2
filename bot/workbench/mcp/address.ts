import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { UsageError } from '../../errors.ts';
import type { PinnedFile } from './pinned-file.ts';

/** What the command line says of a server. All that it leaves out stays as the file has it. */
export interface Address {
  mcp?: string;
  mcpCommand?: string;
  secret?: string[];
  header?: string;
  env?: string[];
  trustHints?: boolean;
  /** With it, `secret` is only for this import. */
  connection?: string;
}

export function setAddress(
  file: PinnedFile,
  { mcp, mcpCommand, secret = [], header, env = [], trustHints, connection }: Address,
  dir: string,
): void {
  if (mcp && mcpCommand) throw new UsageError('Give either --mcp or --mcp-command.');
  if (mcp || mcpCommand) {
    file.set(['url'], mcp && checkedUrl(mcp));
    file.set(['command'], mcpCommand && commandOf(mcpCommand, dir));
  }
  const { url, uses } = file.fields;
  const addTo = (list: string, names: string[]): void => {
    if (names.length > 0) file.set(['uses', list], [...new Set([...(Object(uses)[list] ?? []), ...names])]);
  };
  if (url && (secret.length > 1 || env.length > 0))
    throw new UsageError('A remote server takes one --secret, and no --env.');
  if (header && !(url && secret[0])) throw new UsageError('--header says where a remote server takes its --secret.');
  if (connection) file.set(['uses', 'connection'], connection);
  if (url && secret[0] && !connection) file.set(['auth'], { secret: secret[0], header });
  else if (!url) addTo('secrets', secret);
  addTo('env', env);
  if (trustHints || file.isNew) file.set(['trust_hints'], Boolean(trustHints));
}

/** The file goes into git, so a credential must not be in the address. */
function checkedUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UsageError(
      '--mcp takes an address such as https://mcp.example.com/mcp. For a program, use --mcp-command.',
    );
  }
  if (
    url.password ||
    url.username ||
    [...url.searchParams.keys()].some((name) => /key|token|secret|password/i.test(name))
  ) {
    throw new UsageError('That address holds a credential. Put it in .env, and name it with --secret NAME.');
  }
  return text;
}

/** No shell reads it: quotes only keep words together. A path that is good here must be good from the bot's folder. */
function commandOf(line: string, dir: string): string[] {
  const words = [...line.matchAll(/(?:"[^"]*"|'[^']*'|[^\s])+/g)].map(([word]) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'),
  );
  if (/^\w+=/.test(words[0] ?? ''))
    throw new UsageError('Set variables in .env, and name them with --secret or --env.');
  const isOnlyHere = (word: string): boolean =>
    /[./]/.test(word) && !isAbsolute(word) && existsSync(word) && !existsSync(resolve(dir, word));
  return words.map((word) => (isOnlyHere(word) ? resolve(word) : word));
}
