import { expect, test } from 'vitest';
import { type Resolver, sendGuarded } from '../../../bot/skill-api/http/guarded-http.ts';
import { serve } from '../../support/loopback-server.ts';

// Every name resolves to this test's own servers, so even a broken guard could reach nothing else.
const loopback: Resolver = async () => [{ address: '127.0.0.1', family: 4 }];

function get(url: string, allowed: string[], resolve = loopback, signal = new AbortController().signal) {
  return sendGuarded({ url: new URL(url), method: 'GET', headers: {}, writes: false, signal }, allowed, resolve);
}

test('a name that resolves to a private address is refused before any request', async () => {
  const server = await serve((_request, response) => response.end('inside'));
  await expect(get(`http://site.test:${server.port}`, [])).rejects.toMatchObject({ code: 403 });
  expect(server.received).toEqual([]);
});

test('the connection goes to the address that was checked, with no second look-up', async () => {
  const server = await serve((_request, response) => response.end('inside'));
  const asked: string[] = [];
  const response = await get(`http://site.test:${server.port}`, ['site.test'], (host) => {
    asked.push(host);
    return loopback(host);
  });
  expect(String(await response.read(100))).toBe('inside');
  expect(asked).toEqual(['site.test']);
  expect(server.received[0]?.headers.host).toBe(`site.test:${server.port}`);
});

test('a redirect from an allowed host is checked again', async () => {
  const inner = await serve((_request, response) => response.end('inside'));
  const location = `http://inner.test:${inner.port}/`;
  const outer = await serve((_request, response) => response.writeHead(302, { location }).end());
  await expect(get(`http://outer.test:${outer.port}`, ['outer.test'])).rejects.toMatchObject({ code: 403 });
  expect([outer.received.length, inner.received.length]).toEqual([1, 0]);
});

test('an unknown host is named', async () => {
  const { port } = await serve((_request, response) => response.end());
  const nothing = () => Promise.reject(Object.assign(new Error('no such name'), { code: 'ENOTFOUND' }));
  await expect(get(`http://typo.test:${port}`, [], nothing)).rejects.toThrow('There is no host named typo.test.');
});

test('a server that never answers is given up on at the deadline', async () => {
  const deadline = new AbortController();
  const server = await serve(() => deadline.abort());
  await expect(get(server.url, [server.host], loopback, deadline.signal)).rejects.toMatchObject({ code: 504 });
});
