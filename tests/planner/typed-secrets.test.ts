import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hideTypedSecrets } from '../../bot/planner/typed-secrets.ts';
import { briefOf, TOOLS } from './fixtures.ts';

const hide = (text: string) => hideTypedSecrets(text, [...briefOf('').tools.values()]);

test.each([
  ['log in password=SECRET and greet me', 'log in password=(hidden) and greet me'],
  ['--Password="SECRET\nSECRET" user=ann', '--Password=(hidden) user=ann'],
  ['password={"key": "SECRET"} user=ann', 'password=(hidden) user=ann'],
  ['password=Bearer SECRET user=ann', 'password=(hidden) user=ann'],
  ['password= SECRET', 'password=(hidden)'],
  ['(password="SECRET SECRET")\nthanks', '(password=(hidden)\nthanks'],
  ['`password=SECRET`', '`password=(hidden)'],
  ['user=ann,password=SECRET', 'user=ann,password=(hidden)'],
  ['[user=ann password=SECRET]', '[user=ann password=(hidden)'],
  ['请登录password=SECRET', '请登录password=(hidden)'],
])('%j is shown as %j', (typed, shown) => {
  expect(hide(typed)).toBe(shown);
});

test.each(['sql="select 1 where password=2"', 'https://a.example/?password=reset', 'old_password_policy=strict'])(
  '%j holds no typed secret, and stays as it is',
  (typed) => {
    expect(hide(typed)).toBe(typed);
  },
);

test('a secret is hidden among any unquoted words, and hiding it again changes nothing', () => {
  const words = fc
    .array(fc.constantFrom('log', 'user=ann', '(', ',', '\n', '请', '*', '`', ' '))
    .map((it) => it.join(' '));
  const property = fc.property(words, words, (before, after) => {
    const shown = hide(`${before} password=SECRET ${after}`);
    expect(shown).not.toContain('SECRET');
    expect(hide(shown)).toBe(shown);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['log in as ann, password: hunter2 please', 'log in as ann, password: (hidden) please'],
  ['note: my password is hunter2', 'note: my password is (hidden)'],
  ['password: required', 'password: required'],
  ['我的password是"a b"', '我的password是(hidden)'],
  ['the password is wrong', 'the password is wrong'],
])('in prose, %j becomes %j', (typed, shown) => {
  expect(hideTypedSecrets(typed, TOOLS)).toBe(shown);
});
