import type { ServerResponse } from 'node:http';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bindRequest } from '../../../bot/catalog/declared/run/bind-request.ts';
import { serve } from '../../support/loopback-server.ts';
import { runDeclared, TOKEN } from './declared-skill.ts';

const json = (response: ServerResponse, body: string, status = 200) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(body);
const bearer = { type: 'bearer', secret: 'TOKEN' };

test('whatever its text, a value arrives whole in its own place or is refused', () => {
  const request = {
    method: 'POST' as const,
    url: 'https://api.example.com/a/{{ v }}/b',
    query: { q: '{{ v }}' },
    body: { note: 'Re: {{ v }}' },
  };
  const pieces = fc.constantFrom(...'/\\.?#&=%"+ \r\n\t@:;aé中', '..', '%2e', '{{ v }}', '$&');
  let sent = 0;
  fc.assert(
    fc.property(fc.string({ unit: pieces, maxLength: 6 }), (value) => {
      const bind = () => bindRequest(request, () => value, { headers: {}, query: {} });
      if (value.split(/[/\\]/).some((piece) => /^(\.|%2e){0,2}$/.test(piece.trim()))) {
        expect(bind).toThrow('part of a path');
        return;
      }
      const { url, body } = bind();
      expect(url.origin).toBe('https://api.example.com');
      expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'a', value, 'b']);
      expect([...url.searchParams]).toEqual([['q', value]]);
      expect(JSON.parse(body)).toEqual({ note: `Re: ${value}` });
      sent += 1;
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(sent).toBeGreaterThan(500);
});

test('a lone placeholder keeps its type, takes its default, and is left out when absent', async () => {
  const api = await serve((_request, response) => response.end());
  const input = { properties: { tags: {}, count: { default: 3 }, note: {} } };
  const values = { tag: '{{ tags }}', count: '{{ count }}', note: '{{ note }}' };
  const headers = { 'X-Note': '{{ note }}', 'Idempotency-Key': '{{ context.idempotency_key }}' };
  const options = { idempotencyKey: 'k1', env: { API_URL: `${api.url}/v2/` } };
  for (const kind of ['body', 'form']) {
    const http = { method: 'POST', url: '{{ env.API_URL }}/x', query: values, headers, [kind]: values };
    await runDeclared({ input, http }, { tags: ['a b', 'c&d'] }, options);
  }
  expect(api.received).toMatchObject([
    { path: '/v2/x?tag=a%20b&tag=c%26d&count=3', body: '{"tag":["a b","c&d"],"count":3}' },
    { body: 'tag=a+b&tag=c%26d&count=3', headers: { 'idempotency-key': 'k1' } },
  ]);
  expect(api.received[0].headers).not.toHaveProperty('x-note');
});

test('a line break cannot add a header', async () => {
  const api = await serve((_request, response) => response.end());
  const result = await runDeclared({ http: { url: api.url, headers: { 'X-Note': '{{ v }}' } } }, { v: 'a\r\nX-B: c' });
  expect([result.code, api.received]).toEqual([400, []]);
});

test.each([
  [bearer, { headers: { authorization: `Bearer ${TOKEN}` } }],
  [{ type: 'basic', secret: 'TOKEN' }, { headers: { authorization: `Basic ${btoa(TOKEN)}` } }],
  [{ type: 'header', secret: 'TOKEN', name: 'X-Key', prefix: 'Key ' }, { headers: { 'x-key': `Key ${TOKEN}` } }],
  [{ type: 'query', secret: 'TOKEN', name: 'key' }, { path: `/?key=${encodeURIComponent(TOKEN)}` }],
])('auth %j is sent, and hidden when the server quotes it', async (auth, expected) => {
  for (const status of [200, 401]) {
    const api = await serve(({ path, headers }, response) =>
      json(response, JSON.stringify([path, headers.authorization, headers['x-key']]), status),
    );
    const result = await runDeclared({ http: { url: api.url, auth } });
    expect([result.code, api.received[0]]).toMatchObject([status, expected]);
    expect(JSON.stringify(result)).toContain('••••••');
    expect(JSON.stringify(result)).not.toMatch(/s3cret|czNjcmV0/);
  }
});

test('a redirect is followed within the origin, and never out of it', async () => {
  const other = await serve((_request, response) => response.end());
  const api = await serve(({ path }, response) => {
    const location = path.startsWith('/a') ? path.replace('/a', '/b') : other.url + path;
    response.writeHead(307, { location }).end();
  });
  const result = await runDeclared({
    http: { url: `${api.url}/a`, auth: { type: 'query', secret: 'TOKEN', name: 'k' } },
  });
  expect(result).toMatchObject({
    code: 424,
    message: expect.stringContaining(`${other.url}/b, which was not followed`),
  });
  expect([api.received.length, other.received.length]).toEqual([2, 0]);
});

test.each([
  ['is lost', (response: ServerResponse) => response.destroy()],
  ['is a 500', (response: ServerResponse) => json(response, '{}', 500)],
])('when the answer %s, a read has failed and a write is unknown', async (_what, answer) => {
  const { url } = await serve((_request, response) => answer(response));
  expect((await runDeclared({ http: { url } })).code).toBe(502);
  expect((await runDeclared({ http: { url, method: 'POST', read_only: true } })).code).toBe(502);
  await expect(runDeclared({ http: { url, method: 'POST' } })).rejects.toThrow(/127\.0\.0\.1/);
});

test('an answer without the declared part fails a read, but a write has still happened', async () => {
  const { url } = await serve((_request, response) => json(response, '{"other":1}'));
  const message = expect.stringContaining('has no data.id');
  expect(await runDeclared({ http: { url, result: 'data.id' } })).toMatchObject({ code: 424, message });
  expect(await runDeclared({ http: { url, result: 'data.id', method: 'PUT' } })).toMatchObject({ code: 200, message });
});

test('an undo names the exact record, may be repeated, and is not sent without its id', async () => {
  const statuses = [201, 204, 404];
  const api = await serve((_request, response) =>
    json(response, '{"data":{"id":900719925474099313}}', statuses.shift()),
  );
  const undo = { method: 'DELETE', url: `${api.url}/notes`, query: { id: '{{ output.result.id }}' } };
  const http = {
    method: 'POST',
    url: api.url,
    auth: bearer,
    result: 'data',
    message: 'Made {{ output.result.id }}.',
    undo,
  };
  const { message, data } = await runDeclared({ http });
  expect(message).toBe('Made 900719925474099313.');

  const codes = [];
  for (const output of [data, data, { status: 201, result: null }]) {
    codes.push((await runDeclared({ http }, {}, { op: 'undo', output })).code);
  }
  expect(codes).toEqual([200, 200, 400]);
  const deletion = { path: '/notes?id=900719925474099313', headers: { authorization: `Bearer ${TOKEN}` } };
  expect(api.received.slice(1)).toMatchObject([deletion, deletion]);
});
