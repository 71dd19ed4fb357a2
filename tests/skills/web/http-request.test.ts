import { gzipSync } from 'node:zlib';
import { attach, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { assignFiles } from '../../../bot/catalog/arguments/assign-files.ts';
import skill from '../../../skills/web/http_request/skill.ts';
import { formIn, type LoopbackServer, serve } from '../../support/loopback-server.ts';

const JSON_TYPE = { 'content-type': 'application/json' };

function send(server: LoopbackServer, input: object = {}, allowed = server.host) {
  return runSkill(skill, { url: server.url, ...input }, { env: { ALLOWED_PRIVATE_HOSTS: allowed } });
}

const answering = (status: number, headers = {}, body: string | Buffer = '') =>
  serve((_request, response) => response.writeHead(status, headers).end(body));

test('a JSON answer is decompressed and parsed', async () => {
  const server = await answering(200, { ...JSON_TYPE, 'content-encoding': 'gzip' }, gzipSync('{"state":"正常"}'));
  expect((await send(server)).data).toMatchObject({ status: 200, json: { state: '正常' } });
  expect((await send(server, { method: 'HEAD' })).code).toBe(200);
});

test('a body is sent whole, labelled as JSON, with any method that takes one', async () => {
  const server = await answering(204);
  expect((await send(server, { method: 'DELETE', body: '{"名":1}' })).code).toBe(200);
  expect(server.received).toMatchObject([{ method: 'DELETE', body: '{"名":1}', headers: JSON_TYPE }]);
});

test('a binary answer becomes a file', async () => {
  const bytes = Buffer.from([137, 80, 0, 255]);
  const server = await answering(200, { 'content-type': 'image/png' }, bytes);
  const { data, read } = await send(server, { url: `${server.url}/img/logo.png?v=2` });
  expect(data.file?.name).toBe('logo.png');
  expect(await read(data.file as never)).toEqual(bytes);
});

test.each(['127.0.0.1', '2130706433', '0x7f.1'])('loopback written as %s is refused by default', async (host) => {
  const server = await answering(200);
  const reply = await send(server, { url: `http://${host}:${server.port}/` }, '');
  expect(reply).toMatchObject({ code: 403, message: expect.stringContaining('ALLOWED_PRIVATE_HOSTS') });
  expect(server.received).toEqual([]);
});

test('credentials follow a redirect within an origin, and never to another', async () => {
  const other = await answering(200);
  const first = await serve(({ path }, response) =>
    response.writeHead(307, { location: path === '/' ? '/next' : other.url }).end(),
  );
  const input = { authorization: 'Bearer s3cret', headers: { 'X-Api-Key': 's3cret', Cookie: 's3cret', Accept: 'a/b' } };
  expect((await send(first, input, `${first.host},${other.host}`)).data.url).toBe(`${other.url}/`);
  expect(first.received[1]?.headers).toMatchObject({ authorization: 'Bearer s3cret', 'x-api-key': 's3cret' });
  expect(other.received[0]?.headers.accept).toBe('a/b');
  expect(JSON.stringify(other.received)).not.toContain('s3cret');
});

test('a write goes only to the address that was approved', async () => {
  const other = await answering(200);
  const first = await answering(307, { location: other.url });
  const reply = await send(first, { method: 'POST', body: 'x' }, `${first.host},${other.host}`);
  expect(reply).toMatchObject({ code: 424, message: expect.stringContaining(other.url) });
  expect(other.received).toEqual([]);
});

test('a redirect loop ends', async () => {
  expect((await send(await answering(302, { location: '/' }))).message).toMatch(/more than 5 times/);
});

test('an answer that expands past the limit is refused, but a write that succeeded stays a success', async () => {
  const server = await answering(200, { 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(10_000_001)));
  expect((await send(server)).code).toBe(413);
  expect(await send(server, { method: 'POST' })).toMatchObject({ code: 200, message: expect.stringMatching(/limit/) });
});

test('a refusal is quoted, without the credential', async () => {
  const server = await answering(401, JSON_TYPE, '{"error":"bad key s3cret"}');
  const reply = await send(server, { method: 'POST', authorization: 'Bearer s3cret' });
  expect(reply).toMatchObject({ code: 401, message: expect.stringContaining('bad key [hidden]') });
});

test('a 5xx or a lost answer is a failure for a read, and an unknown outcome for a write', async () => {
  for (const server of [await answering(500), await serve((_request, response) => response.destroy())]) {
    expect((await send(server)).code).toBe(502);
    await expect(send(server, { method: 'POST' })).rejects.toThrow(server.host);
  }
});

test('a write that never left is a plain failure', async () => {
  const server = await answering(200);
  const reply = await send(server, { method: 'POST', url: `https://${server.host}` });
  expect([reply.code, server.received]).toEqual([502, []]);
});

test('input that would make the request something other than it seems is refused', async () => {
  const server = await answering(200);
  const inputs = [
    { headers: { 'X-HTTP-Method-Override': 'DELETE' } },
    { headers: { Host: 'other.test' } },
    { headers: { note: 'a\r\nb: c' } },
    { body: 'with a GET' },
    { url: `ftp://${server.host}` },
    { url: 'not a url' },
  ];
  for (const input of inputs) expect((await send(server, input)).code, JSON.stringify(input)).toBe(400);
  expect(server.received).toEqual([]);
});

const BINARY = Buffer.from([0xff, 0, 13, 10, 45, 45, 0x80]);

test('files go as a multipart form with their names and bytes intact, whatever type the headers name', async () => {
  const server = await answering(201);
  const files = [attach('照片 "a"\r\n.zip', BINARY), attach('b.txt', 'two')];
  const headers = { 'Content-Type': 'multipart/form-data' };
  const { message } = await send(server, { method: 'POST', files, fields: { album: '春' }, headers });
  expect(message).toContain('b.txt (3 bytes)');
  expect(await Promise.all(server.received.map(formIn))).toEqual([
    [
      ['album', '春'],
      ['file', '照片 "a"\r\n.zip', 'application/zip', BINARY],
      ['file', 'b.txt', 'text/plain', Buffer.from('two')],
    ],
  ]);
});

test('a PUT of one file sends it as the body', async () => {
  const server = await answering(200);
  await send(server, { method: 'PUT', files: [attach('a.png', BINARY)] });
  expect(server.received).toMatchObject([
    { bytes: BINARY, headers: { 'content-type': 'image/png', 'content-length': '7' } },
  ]);
});

test.each([{}, { method: 'POST', body: '{}' }, { method: 'PUT', send_as: 'body', fields: { a: 'b' } }])(
  'files with %j are refused, and nothing is sent',
  async (input) => {
    const server = await answering(200);
    expect([(await send(server, { files: [attach('a', 'a')], ...input })).code, server.received]).toEqual([400, []]);
  },
);

test.each([
  ["attachment; filename=a.pdf; filename*=UTF-8''%E5%8F%91%E7%A5%A8.pdf", '发票.pdf'],
  ['attachment; filename="../../up here.pdf"', 'up here.pdf'],
  ['inline', 'response.pdf'],
])('a download marked %s is named %s', async (disposition, name) => {
  const server = await answering(
    200,
    { 'content-type': 'application/pdf', 'content-disposition': disposition },
    BINARY,
  );
  const { data, read } = await send(server);
  expect([data.file?.name, await read(data.file as never)]).toEqual([name, BINARY]);
});

test('an attachment is sent only by a write that has no other body', () => {
  const schema = z.toJSONSchema(skill.input, { io: 'input' }) as never;
  const sends = (input: object) => 'files' in assignFiles(schema, { ...input }, [attach('a.txt', 'a')]);
  expect([{}, { method: 'POST', body: '{}' }, { method: 'POST' }].map(sends)).toEqual([false, false, true]);
});
