import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shorten } from '../../bot/shorten.ts';
import { code, codeBlock, escapeText, fromSlack, inertMarkdown, plain } from '../../bot/slack/markup.ts';

const pieces = [
  '<',
  '>',
  '&',
  '&lt;',
  '&amp;',
  '|',
  '!channel',
  '@U1',
  '#C1',
  'https://a.example',
  '`',
  '*',
  ' ',
  'x',
  '[',
  '](',
  ')',
  '😀',
];
const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));
const holds = (check: (given: string) => void) =>
  fc.assert(
    fc.property(text, (given) => void check(given)),
    { seed: 1, numRuns: 1_000 },
  );

test('what Slack escapes comes back as it was typed', () => {
  holds((typed) => expect(fromSlack(escapeText(typed))).toBe(typed.trim()));
});

test('outside text never becomes a mention or a link with another label', () => {
  holds((given) => {
    for (const sent of [plain(given), code(given), codeBlock(given)])
      expect(sent).not.toMatch(/<(?!https:\/\/[^|<>]+>)/);
    expect(inertMarkdown(given)).not.toMatch(/<[!@#]|]\(/);
  });
});

test('a cut never splits a character', () => {
  holds((given) => expect(shorten(given, 5).isWellFormed()).toBe(true));
});
