import { emojify } from 'node-emoji';
import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { TextObject } from '../../fake-slack/block-kit.ts';
import { decodeEntities } from '../../fake-slack/plain-text.ts';
import { parseMrkdwn, type Span } from './mrkdwn-spans.ts';
import { useSession } from './session.ts';

const TAGS = { bold: 'b', italic: 'i', strike: 's', quote: 'blockquote', code: 'code', pre: 'pre' } as const;

/** Names that Slack has and the emoji library lacks. */
const SLACK_EMOJI: Record<string, string> = {
  large_green_circle: '🟢',
  large_yellow_circle: '🟡',
  large_orange_circle: '🟠',
  large_blue_circle: '🔵',
  double_vertical_bar: '⏸️',
  black_right_pointing_double_triangle_with_vertical_bar: '⏭️',
  black_square_for_stop: '⏹️',
  octagonal_sign: '🛑',
  robot_face: '🤖',
  thinking_face: '🤔',
  thumbsup: '👍',
  thumbsdown: '👎',
};

export function withEmoji(text: string): string {
  return emojify(text, { fallback: (name) => (Object.hasOwn(SLACK_EMOJI, name) && SLACK_EMOJI[name]) || `:${name}:` });
}

export function Text({ of }: { of: TextObject }): JSX.Element {
  if (of.type === 'mrkdwn') return <Mrkdwn text={of.text} />;
  const text = decodeEntities(of.text);
  return <span class="text">{of.emoji === false ? text : withEmoji(text)}</span>;
}

export function Mrkdwn({ text }: { text: string }): JSX.Element {
  return useMemo(() => <div class="text">{parseMrkdwn(text).map(spanView)}</div>, [text]);
}

function spanView(span: Span): ComponentChildren {
  if (span.kind === 'token') return <Token target={span.target} label={span.label} />;
  if (span.kind === 'text') return withEmoji(span.text);
  const Tag = TAGS[span.kind];
  return <Tag>{'spans' in span ? span.spans.map(spanView) : span.text}</Tag>;
}

/** What Slack writes in angle brackets: `@U…`, `#C…`, `!here`, `!date^…` or a URL. */
export function Token({ target, label }: { target: string; label?: string }): JSX.Element {
  const { users, channels } = useSession();
  const [name = '', argument] = target.slice(1).split('^');
  const mention = (text: string): JSX.Element => <span class="mention">{text}</span>;
  switch (target[0]) {
    case '@':
      return mention(`@${users.find(({ id }) => id === name)?.realName ?? label ?? name}`);
    case '#':
      return mention(`#${channels.find(({ id }) => id === name)?.name ?? label ?? 'private channel'}`);
    case '!':
      if (name !== 'date') return mention(label ?? `@${argument ?? name}`);
      return (
        <time>{new Date(Number(argument) * 1000).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })}</time>
      );
    default:
      return <Link url={target}>{label ?? target}</Link>;
  }
}

export function isWebLink(url: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(url);
}

/** A permalink to a message opens its thread here; other links open in a new tab. */
export function Link({ url, children }: { url: string; children: ComponentChildren }): JSX.Element {
  const { messages, show } = useSession();
  if (!isWebLink(url)) return <span>{children}</span>;
  const [, channel, seconds, micros] = url.match(/\/archives\/(\w+)\/p(\d+)(\d{6})/) ?? [];
  const linked =
    channel && messages.find((message) => message.channel === channel && message.ts === `${seconds}.${micros}`);

  function onClick(event: MouseEvent): void {
    if (!linked) return;
    event.preventDefault();
    show({ place: linked.channel, threadTs: linked.thread_ts ?? linked.ts, runId: undefined });
  }

  return (
    <a href={url} target="_blank" rel="noreferrer" onClick={onClick}>
      {children}
    </a>
  );
}
