import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Channel } from '../../fake-slack/model.ts';
import type { CommandHint } from '../protocol.ts';
import { sizeOf } from './format.ts';
import { Icon, IconButton } from './icons.tsx';
import { titleOf, useSession } from './session.ts';

interface Props {
  channel: Channel;
  threadTs?: string;
  files: File[];
  setFiles(files: File[]): void;
}

export function Composer({ channel, threadTs, files, setFiles }: Props): JSX.Element {
  const session = useSession();
  const [text, setText] = useState('');
  const [wantsMention, setWantsMention] = useState(true);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (!threadTs || files.length > 0) box.current?.focus();
  }, [files.length]);

  const mention = `@${session.bot.name}`;
  // As in Slack, a command works neither in a thread nor with files.
  const isCommand = text.startsWith('/') && !threadTs && files.length === 0;
  const mayMention = channel.kind !== 'dm' && !isCommand;
  const addsMention = mayMention && wantsMention && !text.toLowerCase().includes(mention);
  const hints = isCommand
    ? session.commands.filter(({ command }) => command.startsWith(text) || text.startsWith(`${command} `))
    : [];
  const isEmpty = text.trim() === '' && files.length === 0;
  const label = threadTs ? 'Reply in thread' : `Message ${titleOf(channel, session)}`;

  async function send(): Promise<void> {
    if (isEmpty) return;
    const form = new FormData();
    for (const file of files) form.append('files', file);
    setText('');
    setFiles([]);
    const words = (addsMention ? `${mention} ${text}` : text).trim();
    const { problem } = await session.act(
      { type: isCommand ? 'command' : 'say', channel: channel.id, text: words, threadTs },
      form,
    );
    if (!problem) return;
    setText(text);
    setFiles(files);
  }

  function complete({ command }: CommandHint): void {
    if (!text.startsWith(`${command} `)) setText(`${command} `);
    box.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent): void {
    // Enter also ends a word in an input method, as when typing Chinese.
    const isEnter = event.key === 'Enter' && !event.shiftKey && !event.isComposing;
    const unfinished = hints.find(({ command }) => command.length > text.length);
    const completes = unfinished && (isEnter || event.key === 'Tab');
    if (isEnter || completes) event.preventDefault();
    if (completes) complete(unfinished);
    else if (isEnter) void send();
  }

  function attach(chosen: FileList | null | undefined): void {
    if (chosen?.length) setFiles([...files, ...chosen]);
    if (picker.current) picker.current.value = '';
  }

  return (
    <div class="composer">
      {hints.length > 0 && <CommandHints hints={hints} onPick={complete} />}
      {files.length > 0 && <Attached files={files} setFiles={setFiles} />}
      <div class="draft">
        {addsMention && <span class="mention">@{session.bot.realName}</span>}
        <textarea
          ref={box}
          rows={1}
          aria-label={label}
          placeholder={label}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={(event) => attach(event.clipboardData?.files)}
        />
      </div>
      <div class="tools">
        <IconButton icon="attach" label="Attach files" onClick={() => picker.current?.click()} />
        <input ref={picker} type="file" multiple hidden onChange={(event) => attach(event.currentTarget.files)} />
        {mayMention && (
          <label class="toggle">
            <input type="checkbox" checked={wantsMention} onChange={() => setWantsMention(!wantsMention)} />
            Mention {session.bot.realName}
          </label>
        )}
        <button type="button" class="send" aria-label="Send" disabled={isEmpty} onClick={send}>
          <Icon name="send" />
        </button>
      </div>
    </div>
  );
}

function CommandHints({ hints, onPick }: { hints: CommandHint[]; onPick(hint: CommandHint): void }): JSX.Element {
  return (
    <ul class="hints" aria-label="Commands">
      {hints.map((hint) => (
        <li key={hint.command}>
          <button type="button" onClick={() => onPick(hint)}>
            <b>{hint.command}</b> <span class="muted">{hint.usage}</span>
            <small>{hint.description}</small>
          </button>
        </li>
      ))}
    </ul>
  );
}

function Attached({ files, setFiles }: Pick<Props, 'files' | 'setFiles'>): JSX.Element {
  return (
    <ul class="attached" aria-label="Attached files">
      {files.map((file, index) => (
        <li key={index}>
          <Icon name="file" />
          {file.name} <small>{sizeOf(file.size)}</small>
          <IconButton icon="close" label={`Remove ${file.name}`} onClick={() => setFiles(files.toSpliced(index, 1))} />
        </li>
      ))}
    </ul>
  );
}
