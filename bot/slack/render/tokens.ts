import type { Translate } from '../../language/line.ts';
import type { TokenView } from '../../operations/personal-tokens.ts';
import { code, plain, who } from '../markup.ts';
import { context, plainMessage, type Rendered, section, sections } from './blocks.ts';
import { localTime } from './time.ts';

const MAX_LISTED = 100;

/** A notification would show the fallback text, so the token is not in it. */
export function renderNewToken(
  t: Translate,
  { id, token, expires_at: end }: TokenView & { token: string },
  address: string,
): Rendered {
  const terms = t('token.terms', { end: localTime(t, Date.parse(end)), command: code(`/skill token revoke ${id}`) });
  return {
    text: t('token.made'),
    blocks: [section(`${code(token)}\n${t('token.use', { address: code(address) })}`), context(terms)],
  };
}

export function renderTokens(t: Translate, tokens: TokenView[]): Rendered {
  if (tokens.length === 0) return plainMessage(t('token.none'));
  const line = ({ id, user, name = '', expires_at: end }: TokenView): string =>
    `${code(id)} ${who(user)} ${plain(name)} · ${t('token.until', { end: localTime(t, Date.parse(end)) })}`;
  const more = tokens.length > MAX_LISTED ? [context(t('token.more'))] : [];
  return {
    text: t('token.count', { count: tokens.length }),
    blocks: [...sections(tokens.slice(0, MAX_LISTED).map(line)), ...more],
  };
}
