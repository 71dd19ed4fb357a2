import fc from 'fast-check';
import { expect, test } from 'vitest';
import { piecesOf } from '../../bot/catalog/templates/expressions.ts';
import { authored } from '../../bot/slack/authored.ts';

const show = (text: string, x: unknown) => authored(piecesOf(text, { x, who: 'U0ADMIN' }, ['{{ who }}']));

test.each([
  ['*Down* <!here> <@U1> <!subteam^S1> <#C1>', '', '*Down* <!here> <@U1> <!subteam^S1> <#C1>'],
  ['{{ who }}, <@{{ who }}>, {{ x }}', 'U0ADMIN', '<@U0ADMIN>, <@U0ADMIN>, U0ADMIN'],
  ['<https://a.example/{{ x }}|Open {{ x }}>', 'a b>&', '<https://a.example/a%20b%3E&amp;|Open a b&gt;&amp;>'],
  ['<{{ x }}|the graph>', 'https://a.example/g', '<https://a.example/g|the graph>'],
  ['<{{ x }}|the graph>', '!channel', 'the graph'],
  ['See https://a.example/{{ x }}.', '7', 'See <https://a.example/7>.'],
  ['1 < 2 & {{ x }} > 0', '<!here>', '1 &lt; 2 &amp; &lt;!here&gt; &gt; 0'],
  ['<https://a.example|{{ x }}>', ' ', '<https://a.example>'],
  ['<@{{ x }}>', 'operator', '@operator'],
])('%s with %j is %s', (text, x, expected) => {
  expect(show(text, x)).toBe(expected);
});

test('wherever an author puts a value, it cannot add a mention or give a link its words', () => {
  const places = [
    '{{ x }}',
    '<{{ x }}>',
    '<!{{ x }}>',
    '<https://a.example/{{ x }}>',
    '<{{ x }}',
    'https://a.example{{ x }}',
  ];
  const bits = ['<', '>', '|', '!here', 'here', '@U1', '#C1', 'https://b.example', ' ', '\ue0000\ue001', '\n'];
  const joined = (parts: string[]) => fc.array(fc.constantFrom(...parts), { maxLength: 5 }).map((it) => it.join(''));
  const property = fc.property(joined(places), joined(bits), (text, x) => {
    expect(show(text, x)).not.toMatch(/<[!@#]|<[^<>]*\|/);
  });
  fc.assert(property, { seed: 3, numRuns: 1_000 });
});
