import { groupId } from './wire.ts';
import type { Workspace } from './workspace.ts';

const PIECES = new RegExp(
  [
    /(?<token><@[UWB][A-Z0-9]+>)/,
    /(?<url>https?:\/\/[^\s<>|]*[^\s<>|.,;:!?)"'`”’])/,
    /(?<![\w.+-])(?<email>[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8})/,
    /(?<![\w./-])(?<host>(?:[a-z0-9-]{1,63}\.){1,8}(?:com|org|net|io|dev|app|edu|gov))(?![\w-]|\.\w)/,
    /(?<!\w)(?<name>[@#][\w-]+)/,
    /[&<>]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** What Slack makes of typed text: entities, links, and tokens for `@handle` and `#channel`. `<@U…>` passes as it is. */
export function encodeTyped(workspace: Workspace, typed: string): string {
  return typed.replace(PIECES, (piece: string, ...rest: unknown[]) => {
    const { token, url, email, host, name } = rest.at(-1) as Record<string, string | undefined>;
    if (token) return token;
    // Clients label a pasted link with itself, less the scheme.
    if (url) return `<${encodeEntities(url)}|${encodeEntities(url.replace(/^https?:\/\//, ''))}>`;
    if (email) return `<mailto:${email}|${email}>`;
    if (host) return `<http://${host}|${host}>`;
    if (name) return nameToken(workspace, name) ?? name;
    return encodeEntities(piece);
  });
}

function nameToken({ users, channels }: Workspace, typed: string): string | undefined {
  const name = typed.slice(1).toLowerCase();
  if (typed.startsWith('#')) {
    const channel = channels.find((each) => each.name === name);
    return channel && `<#${channel.id}|${name}>`;
  }
  if (['here', 'channel', 'everyone'].includes(name)) return `<!${name}>`;
  const user = users.find((each) => each.name === name);
  if (user) return `<@${user.id}>`;
  return users.some(({ groups }) => groups.includes(name)) ? `<!subteam^${groupId(name)}|@${name}>` : undefined;
}

function encodeEntities(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
