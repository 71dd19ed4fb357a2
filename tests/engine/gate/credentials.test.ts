import { expect, test } from 'vitest';
import { openCredentials, sealCredentials, withoutCredentials } from '../../../bot/engine/secrets/credentials.ts';

const S = 'zebra42zebra';

test.for([
  `curl -H "Authorization: Bearer ${S}" https://a.example`,
  `with header authorization: Custom ${S}, please`,
  `Authorization: Token token=${S}`,
  `Cookie: theme=dark; session=${S}; lang=en`,
  `X-Api-Key: ${S}.`,
  `https://ann:${S}@a.example/x`,
  `postgres://ann:p@${S}@db.example/x`,
  `https://a.example/x?q=1&api_key=${S}&z=2`,
  `curl -u ann:${S} https://a.example`,
  `the token is ${S}`,
  `请求头 Authorization：Bearer ${S}，谢谢`,
  JSON.stringify({ headers: JSON.stringify({ 'Ocp-Apim-Subscription-Key': S }) }),
  { headers: { 'X-Session': S, accept: 'text/plain' } },
])('%j is sealed once, opens to the same for its owner alone, and shows no credential', (value) => {
  const sealed = sealCredentials('key', 'U1', value);
  expect(JSON.stringify([sealed, withoutCredentials(value)])).not.toContain(S);
  expect(sealCredentials('key', 'U1', sealed)).toEqual(sealed);
  expect(openCredentials('key', 'U1', sealed)?.value).toEqual(value);
  expect(openCredentials('key', 'U2', sealed)).toBeUndefined();
  expect(openCredentials('other key', 'U1', sealed)).toBeUndefined();
});

test.for([
  'authorization: pending, and a cookie: chocolate',
  'how many tokens: 1200? The key: be kind',
  'https://a.example:8080/x?page_token=abc123&key=OPS-1234&to=ann@example.com',
  'Authorization: Bearer YOUR_TOKEN',
  { headers: { 'Idempotency-Key': 'k1' }, sort_key: 'a1', key: 'reports/1.csv' },
])('%j holds no credential', (value) => {
  expect(sealCredentials('key', 'U1', value)).toEqual(value);
});

test('any text opens to what it was', () => {
  const parts = [
    'token',
    'Cookie',
    'Authorization',
    'Bearer ',
    ': ',
    '=',
    '"',
    "'",
    '\\',
    'https://',
    '@',
    ':',
    '&',
    '?',
    '; ',
    ' ',
    'a1',
    S,
    '{{',
    '}}',
    '~',
    '-u ',
    '$&',
  ];
  let seed = 7;
  const pick = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return parts[seed % parts.length];
  };
  for (let count = 0; count < 3_000; count++) {
    const text = Array.from({ length: 12 }, pick).join('');
    expect(openCredentials('key', 'U1', sealCredentials('key', 'U1', text))?.value).toBe(text);
  }
});
