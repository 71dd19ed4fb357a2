import type { TokenView } from '../../operations/tokens.ts';
import { code, plain, who } from '../markup.ts';
import { context, localTime, plainMessage, type Rendered, section, sections } from './blocks.ts';

const MAX_LISTED = 100;

/** A notification would show the fallback text, so the token is not in it. */
export function renderNewToken({ id, token, expires_at: end }: TokenView & { token: string }): Rendered {
  const use =
    'Give it to an MCP client as a bearer token, with the address `/mcp` of this bot. Copy it now: it is not shown again.';
  const terms = `It has your rights until ${localTime(Date.parse(end))}. Anything with an effect waits for your approval here. To end it: ${code(`/skill token revoke ${id}`)}`;
  return { text: 'Here is your token.', blocks: [section(`${code(token)}\n${use}`), context(terms)] };
}

export function renderTokens(tokens: TokenView[]): Rendered {
  if (tokens.length === 0) return plainMessage('There are no tokens. /skill token makes one.');
  const lines = tokens
    .slice(0, MAX_LISTED)
    .map(
      ({ id, user, name = '', expires_at: end }) =>
        `${code(id)} ${who(user)} ${plain(name)} · until ${localTime(Date.parse(end))}`,
    );
  const more = tokens.length > MAX_LISTED ? [context('There are more. Add user= and a name.')] : [];
  return { text: `Tokens: ${tokens.length}`, blocks: [...sections(lines), ...more] };
}
