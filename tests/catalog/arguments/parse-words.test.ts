import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseWords, tokenize } from '../../../bot/catalog/arguments/parse-words.ts';

test.each([
  ['title="Sales by region"', 'Sales by region'],
  ['title=“Sales by region”', 'Sales by region'],
  ['title=‘Ann’s sales’', 'Ann’s sales'],
  ["title='it's fine'", "it's fine"],
  ["title=O'Brien", "O'Brien"],
  ['title="unclosed', '"unclosed'],
  ['title=', ''],
  ['—title=x', 'x'],
  ['--title=a=b', 'a=b'],
  ['title={"a": [1, "} "]}', '{"a": [1, "} "]}'],
  ['title=季度报告', '季度报告'],
])('%s is one pair with its value intact', (text, value) => {
  expect(parseWords(text)).toEqual({ words: [], pairs: [['title', value]] });
});

test('a URL, a comparison and an apostrophe are words, and an em dash before a word is --', () => {
  expect(parseWords("don't https://a.test/?x=1 1=1 —yes — ok")).toEqual({
    words: ["don't", 'https://a.test/?x=1', '1=1', '--yes', '—', 'ok'],
    pairs: [],
  });
});

test('a comma or semicolon between pairs separates them, but a lone or quoted one is the value', () => {
  const { pairs } = parseWords('x=region, sep=, y="a," w=total; z=1');
  expect(pairs.map(([, value]) => value)).toEqual(['region', ',', 'a,', 'total', '1']);
});

test('any quoted values come back as they were written', () => {
  const name = fc.stringMatching(/^[a-z_]\w{0,8}$/);
  const value = fc.string({ unit: 'grapheme' }).filter((text) => !/["”]/.test(text));
  const pair = fc.tuple(name, value, fc.constantFrom('""', '“”'));
  const property = fc.property(fc.array(pair), (pairs) => {
    const text = pairs.map(([key, it, [open, close]]) => `${key}=${open}${it}${close}`).join(' ');
    expect(parseWords(text).pairs).toEqual(pairs.map(([key, it]) => [key, it]));
  });
  fc.assert(property, { seed: 1 });
});

test('no text makes it throw or pass over anything but spaces', () => {
  const property = fc.property(
    fc.string({ unit: fc.constantFrom(...'ab= "\'“”[]{},\\—\n'), maxLength: 30 }),
    (text) => {
      const covered = tokenize(text).map(({ start, end }) => text.slice(start, end));
      expect(covered.join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
