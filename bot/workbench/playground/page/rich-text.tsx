import type { JSX } from 'preact';
import type { RichNode } from '../../fake-slack/block-kit.ts';
import { Link, Token, withEmoji } from './mrkdwn.tsx';

export function RichText({ node }: { node: RichNode }): JSX.Element {
  const children = node.elements?.map((child, index) => <RichText key={index} node={child} />);
  switch (node.type) {
    case 'rich_text':
    case 'rich_text_section':
      return <div class="text">{children}</div>;
    case 'rich_text_preformatted':
      return <pre>{children}</pre>;
    case 'rich_text_quote':
      return <blockquote class="text">{children}</blockquote>;
    case 'rich_text_list': {
      const List = node.style === 'ordered' ? 'ol' : 'ul';
      return (
        <List>
          {children?.map((item, index) => (
            <li key={index}>{item}</li>
          ))}
        </List>
      );
    }
    case 'link':
      return <Link url={node.url ?? ''}>{node.text ?? node.url}</Link>;
    case 'user':
      return <Token target={`@${node.user_id}`} />;
    case 'channel':
      return <Token target={`#${node.channel_id}`} />;
    case 'broadcast':
    case 'usergroup':
      return <Token target={`!${node.range ?? node.usergroup_id}`} />;
    case 'emoji':
      return <span>{withEmoji(`:${node.name}:`)}</span>;
    default: {
      const styles = Object.entries(node.style ?? {}).flatMap(([style, isOn]) => (isOn ? `is-${style}` : []));
      return <span class={styles.join(' ')}>{node.text ?? node.value}</span>;
    }
  }
}
