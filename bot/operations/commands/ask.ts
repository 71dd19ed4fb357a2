import { UsageError } from '../../errors.ts';
import { type Command, FOLLOWING } from './command.ts';

/** In Slack it needs no command: it is any other mention. */
export const ASK: Command = {
  usage: 'ask [text...]',
  slack: [],
  summary: 'command.ask',
  options: [...FOLLOWING, { flags: '--file <path>', description: 'attach a file; may be repeated', kind: 'repeated' }],
  examples: ['ask "chart revenue by region" --file sales.csv --out .'],
  async run(operations, { id, files = [], confirm, words }) {
    const text = words.join(' ').trim();
    if (!text && files.length === 0)
      throw new UsageError('Say what you want, as in: skillhand ask "chart revenue by region"');
    await operations.ask({ id, files, confirm }, text);
    return { kind: 'asked' };
  },
};
