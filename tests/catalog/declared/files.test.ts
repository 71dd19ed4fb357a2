import { attach } from 'skillhand/testing';
import { expect, test } from 'vitest';
import { formIn, serve } from '../../support/loopback-server.ts';
import { runDeclared } from './declared-skill.ts';

const BINARY = Buffer.from([0xff, 0, 13, 10, 0x80]);
const input = { properties: { asset: { type: 'file' } }, required: ['asset'] };

test('a file is the whole body, and its name can go in the query', async () => {
  const server = await serve((_, response) => response.end());
  const http = { method: 'POST', url: server.url, query: { name: '{{ asset.name }}' }, body: '{{ asset }}' };
  expect((await runDeclared({ input, http }, { asset: attach('a b.zip', BINARY) })).code).toBe(200);
  expect(server.received).toMatchObject([
    { path: '/?name=a%20b.zip', bytes: BINARY, headers: { 'content-type': 'application/zip' } },
  ]);
});

test('a list of files repeats its field in a multipart form, and an absent value is left out', async () => {
  const server = await serve((_, response) => response.end());
  const properties = { scans: { type: 'array', items: { type: 'file' } }, note: { type: 'string' } };
  const http = { method: 'POST', url: server.url, multipart: { kind: 7, note: '{{ note }}', scan: '{{ scans }}' } };
  await runDeclared({ input: { properties }, http }, { scans: [attach('一.png', BINARY), attach('2', '')] });
  expect(await Promise.all(server.received.map(formIn))).toEqual([
    [
      ['kind', '7'],
      ['scan', '一.png', 'image/png', BINARY],
      ['scan', '2', 'application/octet-stream', Buffer.alloc(0)],
    ],
  ]);
});

test.each([{ body: { file: '{{ asset }}' } }, { form: { file: '{{ asset }}' } }, { body: 'See {{ asset }}' }])(
  'a file in %j is refused at load',
  (part) => {
    const http = { method: 'POST', url: 'https://api.example.com/', ...part };
    expect(() => runDeclared({ input, http })).toThrow('is a file, which cannot go here');
  },
);

test.each([
  [{ 'content-type': 'application/pdf' }, BINARY, 'response.pdf', null],
  [{ 'content-type': 'application/octet-stream' }, BINARY, 'response.bin', null],
  [{ 'content-type': 'text/csv', 'content-disposition': 'attachment; filename=q3.csv' }, 'a,b', 'q3.csv', 'a,b'],
])('an answer with %j is returned as a file', async (headers, body, name, result) => {
  const server = await serve((_, response) => response.writeHead(200, headers).end(body));
  const { data, read } = await runDeclared({ http: { url: server.url } });
  expect(data).toMatchObject({ result, file: { name } });
  expect(await read((data as { file: never }).file)).toEqual(Buffer.from(body));
});
