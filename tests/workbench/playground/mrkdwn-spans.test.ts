import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMrkdwn, type Span } from '../../../bot/workbench/playground/page/mrkdwn-spans.ts';

const outline = (spans: Span[]): string =>
  spans
    .map((span) => {
      if (span.kind === 'token') return `token(${span.target})`;
      const inner = 'spans' in span ? outline(span.spans) : span.text;
      return span.kind === 'text' ? inner : `${span.kind}(${inner})`;
    })
    .join('');

test.each([
  ['*a _b_* ~c~', 'bold(a italic(b)) strike(c)'],
  ['data_stats and data_chart, 2 * 3 * 4', 'data_stats and data_chart, 2 * 3 * 4'],
  ['_uses data_stats here_', 'italic(uses data_stats here)'],
  ['`*a* &lt;b&gt;`', 'code(*a* <b>)'],
  ['a\n```\n*b*\n```\nc', 'a\npre(*b*)c'],
  ['&gt; a\n&gt; *b*\nc', 'quote(a\nbold(b))c'],
  ['<https://example.org/?a=1&amp;b=_2_|x> *<@U1>*', 'token(https://example.org/?a=1&b=_2_) bold(token(@U1))'],
])('%j reads as %j', (text, expected) => {
  expect(outline(parseMrkdwn(text))).toBe(expected);
});

test('escaped text never becomes a link or a mention, and loses none of its words', () => {
  const pieces = fc.constantFrom('<', '>', '&', '@U1', '!here', '|', '*', '_', '~', '`', '```', '\n', ' ', '字');
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 30, size: 'max' }), (parts) => {
      const typed = parts.join('');
      const read = outline(parseMrkdwn(typed.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')));
      expect(read).not.toContain('token(');
      expect(read.match(/字|@U1|[<&]/g)).toEqual(typed.match(/字|@U1|[<&]/g));
    }),
    { seed: 1, numRuns: 500 },
  );
});
