import { type Command, CommanderError } from 'commander';
import { expect, test } from 'vitest';
import { createProgram } from '../../bot/cli/program.ts';
import { pages, tokensOf } from './pages.ts';

const COMMAND = /(?:^|[|(&] *)(?:\$ )?(?:\w+=\S* +)*(?:(?:npx )?skillhand|npm run -s cli --) +(\S.*)/gm;
const WORD = /"[^"]*"|'[^']*'|\S+/g;
const END_OF_COMMAND = /^([#|<;&]$|\d?>|&&|\|\||\.\.\.$|COMMAND$|ARGS$)/;

/** In a sentence, a command may go without its arguments, or have a placeholder for one. */
const FINE_IN_PROSE = /missingArgument|missingMandatoryOptionValue|optionMissingArgument|invalidArgument|help$/;

function commandsIn(text: string) {
  return [...text.replaceAll('\\\n', ' ').matchAll(COMMAND)].map(([, line = '']) => {
    const words = line.match(WORD) ?? [];
    const end = words.findIndex((word) => END_OF_COMMAND.test(word));
    return words.slice(0, end < 0 ? undefined : end).map((word) => word.replace(/^["'[]|["'\])]$/g, ''));
  });
}

function silenced(command: Command): Command {
  for (const subcommand of command.commands) silenced(subcommand);
  return command.configureOutput({ writeOut() {}, writeErr() {} });
}

function stopBeforeActing(): never {
  throw new CommanderError(0, 'parsed', 'The line is valid.');
}

function faultOf(words: string[], isProse = false) {
  try {
    silenced(createProgram()).hook('preAction', stopBeforeActing).parse(words, { from: 'user' });
    return undefined;
  } catch (error) {
    const { code, exitCode, message } = error as CommanderError;
    return exitCode === 0 || (isProse && FINE_IN_PROSE.test(code)) ? undefined : `${words.join(' ')}: ${message}`;
  }
}

test('every command line in the manual parses', () => {
  const lines = pages.flatMap((page) =>
    tokensOf(page)
      .filter((token) => token.type === 'codespan' || (token.type === 'code' && token.lang !== 'text'))
      .flatMap((token) => commandsIn(token.text).map((words) => ({ page, words, isProse: token.type === 'codespan' }))),
  );
  expect(lines.length).toBeGreaterThan(10);
  for (const { page, words, isProse } of lines) expect.soft(faultOf(words, isProse), page).toBeUndefined();
});

test('an unknown command or option would be caught', () => {
  const lines = commandsIn(
    'PORT=1 npx skillhand skill lst\nskillhand ask "a # b" --fil x | head\nskillhand ask hi # --no',
  );
  expect(lines.map((words) => faultOf(words, true))).toEqual([
    expect.stringContaining("unknown command 'lst'"),
    expect.stringContaining("unknown option '--fil'"),
    undefined,
  ]);
});
