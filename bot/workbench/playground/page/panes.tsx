import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Channel, Message } from '../../fake-slack/model.ts';
import { Blocks } from './blocks.tsx';
import { Conversation } from './conversation.tsx';
import { Icon, IconButton, type IconName } from './icons.tsx';
import { MessageRow } from './message.tsx';
import { repliesTo, titleOf, useSession } from './session.ts';
import { SuggestionChips, Welcome } from './welcome.tsx';

interface HeaderProps {
  icon?: IconName;
  title: string;
  subtitle?: string;
  children?: ComponentChildren;
}

export function PaneHeader({ icon, title, subtitle, children }: HeaderProps): JSX.Element {
  return (
    <header class="pane-header">
      <h2>
        {icon && <Icon name={icon} />}
        {title}
      </h2>
      <p>{subtitle}</p>
      {children}
    </header>
  );
}

export function ChannelPane({ channel }: { channel: Channel }): JSX.Element {
  const session = useSession();
  const messages = session.messages.filter(
    (message) => message.channel === channel.id && (!message.thread_ts || message.subtype === 'thread_broadcast'),
  );
  const isDm = channel.kind === 'dm';
  const isEmpty = messages.length === 0;
  return (
    <Conversation
      label={titleOf(channel, session)}
      channel={channel}
      header={
        <PaneHeader
          icon={channel.kind}
          title={isDm ? session.bot.realName : channel.name}
          subtitle={isDm ? 'Only you and the bot' : channel.topic}
        />
      }
      footer={!isEmpty && <SuggestionChips channel={channel} />}
    >
      {isEmpty && <Welcome channel={channel} />}
      {messages.map((message) => (
        <MessageRow key={message.ts} message={message} />
      ))}
    </Conversation>
  );
}

export function ThreadPane({ channel, parent }: { channel: Channel; parent: Message }): JSX.Element {
  const session = useSession();
  const replies = repliesTo(parent, session);
  const close = (): void => session.show({ threadTs: undefined, runId: undefined });
  return (
    <Conversation
      label="Thread"
      channel={channel}
      threadTs={parent.ts}
      header={
        <PaneHeader title="Thread" subtitle={titleOf(channel, session)}>
          <IconButton icon="close" label="Close thread" onClick={close} />
        </PaneHeader>
      }
    >
      <MessageRow message={parent} inThread />
      <p class="rule">{replies.length === 1 ? '1 reply' : `${replies.length || 'No'} replies`}</p>
      {replies.map((message) => (
        <MessageRow key={message.ts} message={message} inThread />
      ))}
    </Conversation>
  );
}

export function HomePane(): JSX.Element {
  const { home, me, bot, act } = useSession();
  useEffect(() => void act({ type: 'home' }), [me.id]);
  return (
    <section class="pane" aria-label="App Home">
      <PaneHeader icon="home" title={bot.realName} subtitle={`Home, as ${me.realName} sees it`} />
      <div class="scroller">
        <div class="home">
          {home ? (
            <Blocks blocks={home.blocks} surface={{ viewId: home.id }} />
          ) : (
            <p class="muted">Nothing is published here yet.</p>
          )}
        </div>
      </div>
    </section>
  );
}
