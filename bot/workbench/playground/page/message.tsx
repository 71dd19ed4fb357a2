import type { JSX } from 'preact';
import type { Message } from '../../fake-slack/model.ts';
import { Blocks } from './blocks.tsx';
import { Files } from './files.tsx';
import { clockOf } from './format.ts';
import { Avatar, Icon, IconButton } from './icons.tsx';
import { Mrkdwn } from './mrkdwn.tsx';
import { repliesTo, runOf, useSession } from './session.ts';

export function MessageRow({ message, inThread }: { message: Message; inThread?: boolean }): JSX.Element {
  const { users, bot, screen, show } = useSession();
  const { channel, ts, blocks, files } = message;
  const author = users.find(({ id }) => id === message.user) ?? bot;
  const runId = runOf(message);
  const isOpen = !inThread && screen.threadTs === ts;
  return (
    <article
      class="message"
      aria-label={`Message from ${author.realName}`}
      data-open={isOpen}
      data-ephemeral={Boolean(message.visibleTo)}
    >
      <Avatar user={author} />
      <div class="message-body">
        <header>
          <b>{author.realName}</b>
          {author.role === 'bot' && <span class="tag">App</span>}
          <time>{clockOf(Number(ts) * 1000)}</time>
          {message.edited && <small>edited</small>}
          {message.visibleTo && (
            <small>
              <Icon name="eye" /> Only visible to you
            </small>
          )}
          {runId && (
            <button type="button" class="inspect" onClick={() => show({ runId })}>
              <Icon name="run" />
              Inspect run
            </button>
          )}
        </header>
        {blocks?.length ? (
          <Blocks blocks={blocks} surface={{ message: { channel, ts } }} />
        ) : (
          <Mrkdwn text={message.text} />
        )}
        {files && <Files files={files} />}
        {message.attachments?.map(({ title, text, fallback }, index) => (
          <blockquote key={index}>
            <Mrkdwn text={[title, text].filter(Boolean).join('\n') || String(fallback ?? '')} />
          </blockquote>
        ))}
        {message.reactions && <Mrkdwn text={message.reactions.map((name) => `:${name}:`).join(' ')} />}
        {!inThread && <Replies parent={message} />}
      </div>
      {!message.visibleTo && <MessageTools message={message} inThread={inThread} />}
    </article>
  );
}

function Replies({ parent }: { parent: Message }): JSX.Element | null {
  const session = useSession();
  const replies = repliesTo(parent, session);
  if (replies.length === 0) return null;
  const authors = session.users.filter(({ id }) => replies.some(({ user }) => user === id));
  return (
    <button type="button" class="replies" onClick={() => session.show({ threadTs: parent.ts, runId: undefined })}>
      {authors.map((user) => (
        <Avatar key={user.id} user={user} />
      ))}
      {replies.length === 1 ? '1 reply' : `${replies.length} replies`}
    </button>
  );
}

function MessageTools({ message, inThread }: { message: Message; inThread?: boolean }): JSX.Element {
  const { shortcuts, show, act } = useSession();
  const { channel, ts, thread_ts = ts } = message;
  return (
    <div class="message-tools">
      {!inThread && (
        <IconButton icon="dm" label="Open thread" onClick={() => show({ threadTs: thread_ts, runId: undefined })} />
      )}
      {shortcuts.map(({ name, callbackId }) => (
        <button
          key={callbackId}
          type="button"
          onClick={() => act({ type: 'shortcut', message: { channel, ts }, callbackId })}
        >
          <Icon name="shortcut" />
          {name}
        </button>
      ))}
    </div>
  );
}
