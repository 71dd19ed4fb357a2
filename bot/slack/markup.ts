const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

const TOKEN = /<([^<>|]+)(?:\|([^<>]*))?>/g;

/** What a person meant by a Slack message. People and channels become their ids; a mention of `self` goes. */
export function fromSlack(text: string, self: string[] = []): string {
  return text
    .replace(TOKEN, (_, target: string, label?: string) => fromToken(target, label, self))
    .replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity)
    .replaceAll('\u00a0', ' ')
    .trim();
}

function fromToken(target: string, label: string | undefined, self: string[]): string {
  if (/^[@#]/.test(target)) return self.includes(target.slice(1)) ? '' : target.slice(1);
  if (target.startsWith('!')) return label ?? `@${target.slice(1)}`;
  // Slack gives a bare host `http://`. A pasted link also gets a label without its scheme, which it must keep.
  const isBareHost = target === `http://${label}` && /^[^/:?#]+$/.test(label ?? '');
  return isBareHost || /^(mailto|tel):/.test(target) ? target.replace(/^\w+:(\/\/)?/, '') : target;
}

/** In an alert, a link's label is often the news itself. */
export function withLinkLabels(text: string): string {
  return text.replace(TOKEN, (token, target: string, label = '') =>
    /^https?:/.test(target) && !target.includes(label.replace(/….*/, '')) ? `${label} (<${target}>)` : token,
  );
}

/** Some clients write a bot's own id, `B…`, in place of its user's. */
export function mentions(text: string, self: string[]): boolean {
  return self.some((id) => text.includes(`<@${id}>`) || text.includes(`<@${id}|`));
}

/** After this, text cannot mention anyone or forge a link. */
export function escapeText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Outside text in mrkdwn: it pings nobody and formats nothing, and a URL in it links to what it says. */
export function plain(text: string): string {
  const parts = text.split(/(https?:\/\/[^\s<>|"`]*[^\s<>|"`.,;:!?)'])/);
  // A zero-width space after an opening mark keeps Slack from pairing it.
  const inert = (words: string): string => escapeText(words).replace(/(?<![\p{L}\p{N}])[*_~](?=\S)|`/gu, '$&\u200b');
  return parts.map((part, index) => (index % 2 === 1 ? `<${escapeText(part)}>` : inert(part))).join('');
}

export function code(text: string): string {
  return `\`${escapeText(text).replaceAll('`', 'ˋ').replaceAll('\n', ' ')}\``;
}

export function codeBlock(text: string): string {
  return `\`\`\`\n${escapeText(text).replaceAll('```', '`\u200b`\u200b`')}\n\`\`\``;
}

/** A model's Markdown keeps its formatting, but cannot mention anyone, load an image or hide where a link goes. */
export function inertMarkdown(markdown: string): string {
  return markdown
    .replace(/<(?=[!@#]|[a-z]+:[^\s>]*\|)/gi, '&lt;')
    .replace(/(?<![\w.])@(?=here\b|channel\b|everyone\b)/g, '@\u200b')
    .replace(/!?\[([^[\]\n]*)]\(([^()\s]*)[^()\n]*\)/g, (_, label, url) =>
      label && label !== url ? `${label} (${url})` : url,
    )
    .replace(/](?=[(:[])/g, ']\u200b');
}

/** A Slack user is mentioned. The operator, a service, a role or a group is named. */
export function who(name: string): string {
  return /^[UW][A-Z0-9]+$/.test(name) ? `<@${name}>` : plain(name);
}

/** Outside text in which these people, and nobody else, are mentioned. */
export function plainWithMentions(text: string, people: string[]): string {
  return plain(text).replace(/(?<![\w/=])[UW][A-Z0-9]{4,}\b/g, (id) => (people.includes(id) ? who(id) : id));
}
