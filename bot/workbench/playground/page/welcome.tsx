import type { JSX } from 'preact';
import type { Channel } from '../../fake-slack/model.ts';
import { Avatar, Icon } from './icons.tsx';
import { useSession } from './session.ts';

export function Welcome({ channel }: { channel: Channel }): JSX.Element {
  const { bot, suggestions, act } = useSession();
  return (
    <div class="welcome">
      <Avatar user={bot} />
      <h3>Ask, and get real work back</h3>
      <p>
        Drop in a file and say what you want, or type <code>/</code> for commands.
        <br />
        The workspace is simulated. The bot and its skills are real.
      </p>
      <ul aria-label="Suggestions">
        {suggestions.map(({ label, text, fileNames }, index) => (
          <li key={label}>
            <button
              type="button"
              aria-label={label}
              onClick={() => act({ type: 'suggestion', channel: channel.id, index })}
            >
              <b>{label}</b>
              <span>{text}</span>
              {fileNames.length > 0 && (
                <small>
                  <Icon name="attach" />
                  {fileNames.length > 2 ? `${fileNames.length} sample files` : fileNames.join(', ')}
                </small>
              )}
            </button>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function SuggestionChips({ channel }: { channel: Channel }): JSX.Element {
  const { suggestions, act } = useSession();
  return (
    <ul class="chips" aria-label="Suggestions">
      {suggestions.map(({ label, text }, index) => (
        <li key={label}>
          <button type="button" title={text} onClick={() => act({ type: 'suggestion', channel: channel.id, index })}>
            {label}
          </button>
        </li>
      ))}
    </ul>
  );
}
