import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readApi } from '../../../bot/workbench/openapi/document.ts';
import { toSkill } from '../../../bot/workbench/openapi/to-skill.ts';
import { attach } from '../../../bot/workbench/testing/index.ts';
import { runDeclared } from '../../catalog/declared/declared-skill.ts';
import { serve } from '../../support/loopback-server.ts';
import { userFolder } from '../../support/skill-folder.ts';

const text = { type: 'string' };
const texts = { type: 'array', items: text };
const query = (name: string, schema: object = text, more = {}) => ({ name, in: 'query', schema, ...more });
const body = (schema: object, type = 'application/json') => ({ required: true, content: { [type]: { schema } } });

/** Imports one operation, and gives a way to call the skill against a server that records what arrives. */
async function imported(operation: object, { method = 'get', path = '/a', ...top }: Record<string, unknown> = {}) {
  const server = await serve((_request, response) => response.setHeader('content-type', 'application/json').end('[]'));
  const document = { openapi: '3.0.3', paths: { [`${path}`]: { [`${method}`]: operation } }, ...top };
  const api = await readApi(join(userFolder({ 'api.json': JSON.stringify(document) }).dir, 'api.json'));
  const { yaml, name, notes } = toSkill(api, api.operations[0], 'desk', server.url);
  const skill = parse(yaml);
  const sent = async (input = {}, env = {}) => {
    const { code, message } = await runDeclared(skill, input, { env });
    if (code !== 200) throw new Error(message);
    return server.received.at(-1);
  };
  return { ...skill, name, notes, sent };
}

test.each([
  '<b>Required scope: </b><code>calls:read</code>\n\nLists calls &amp; their <a href="/n">notes</a>.',
  '<p>Lists calls &amp; their notes.</p><p>More.</p>',
  '### Calls\n\n> Beta\n\n**Permissions required:** admin\n\nLists **calls** & their [notes](https://example.com).',
  '<table><tr><td>Field</td></tr></table>Lists calls & their notes.',
])('a description is its first plain paragraph that is not an aside: %j', async (description) => {
  expect((await imported({ summary: 'List', description })).description).toBe('Lists calls & their notes.');
});

test('names that differ only by a sign say what the sign meant', async () => {
  const dated = { description: 'Filter by date.' };
  const parameters = [
    query('Started<', text, dated),
    query('Started>', text, dated),
    query('price>=', { type: 'number' }),
  ];
  const { input, sent } = await imported({ parameters });
  expect(Object.keys(input.properties)).toEqual(['started_before', 'started_after', 'price_at_least']);
  expect((await sent({ started_after: '2026' })).path).toBe('/a?Started%3E=2026');
});

test('names in another script are spelled out, described, and still answer to themselves', async () => {
  const requestBody = body({ properties: { 键: text, 值: text, Größe: text } });
  const { name, input, aliases, sent } = await imported({ operationId: '缓存-写入', requestBody }, { method: 'post' });
  expect(name).toBe('huan_cun_xie_ru');
  expect(input.properties.jian.description).toContain('键');
  expect(aliases).toEqual({ jian: ['键'], zhi: ['值'], grosse: ['Größe'] });
  expect((await sent({ jian: 'k', zhi: 'v' })).body).toBe('{"键":"k","值":"v"}');
});

test.each([
  [query('q', texts), ['a', 'b'], 'q=a&q=b'],
  [query('q', texts, { explode: false }), ['a', 'b&c'], 'q=a,b%26c'],
  [query('q', texts, { style: 'pipeDelimited' }), ['a', 'b'], 'q=a%7Cb'],
  [query('q', texts, { style: 'spaceDelimited' }), ['a', 'b'], 'q=a%20b'],
  [query('q', { properties: { a: text } }), { a: '1', b: ['2', '3'] }, 'a=1&b=2&b=3'],
  [query('q', { type: 'object' }, { explode: false }), { a: '1', b: 2 }, 'q=a,1,b,2'],
  [query('q', { type: 'object' }, { style: 'deepObject' }), { a: { b: 1 } }, 'q%5Ba%5D%5Bb%5D=1'],
  [{ name: 'q', in: 'query', content: { 'application/json': {} } }, { a: 1 }, 'q=%7B%22a%22%3A1%7D'],
])('a query parameter is written in its style: %j', async (parameter, q, search) => {
  expect((await (await imported({ parameters: [parameter] })).sent({ q })).path).toBe(`/a?${search}`);
});

test('no value can add an item to a joined list, or replace another parameter', async () => {
  const parameters = [query('ids', texts, { explode: false }), query('like', { type: 'object' })];
  const { sent } = await imported({ parameters });
  await expect(sent({ ids: ['1,2'] })).rejects.toThrow('No item of ids can hold ","');
  await expect(sent({ like: { ids: '3' } })).rejects.toThrow('like cannot hold ids');
});

test('a path takes a list, and loses the fragment and query that only tell operations apart', async () => {
  const parameters = [{ name: 'ids', in: 'path', schema: texts }];
  const { sent } = await imported({ parameters }, { path: '/a/{ids}?action=list#short' });
  expect((await sent({ ids: ['1', '2'] })).path).toBe('/a/1,2?action=list');
});

test('a nested id that the server sets can still be sent, to refer to what exists', async () => {
  const tag = { properties: { id: { ...text, readOnly: true }, summary: { ...text, readOnly: true } } };
  const service = { allOf: [tag, { required: ['id', 'type'], properties: { type: text } }] };
  const requestBody = body({ allOf: [tag, { properties: { service } }] });
  const { input, sent } = await imported({ requestBody }, { method: 'post' });
  expect(Object.keys(input.properties)).toEqual(['service']);
  expect(Object.keys(input.properties.service.properties)).toEqual(['id', 'type']);
  expect((await sent({ service: { id: 'P1', type: 's' } })).body).toBe('{"service":{"id":"P1","type":"s"}}');
});

test('a form may nest, and a multipart form or a binary body takes a file', async () => {
  const post = (requestBody: object) => imported({ requestBody }, { method: 'post' });
  const form = await post(
    body({ properties: { lines: { type: 'array', items: { type: 'object' } } } }, 'application/x-www-form-urlencoded'),
  );
  expect(decodeURIComponent((await form.sent({ lines: [{ price: 'p' }] })).body)).toBe('lines[0][price]=p');
  const binary = { ...text, format: 'binary' };
  const multipart = await post(body({ properties: { scan: binary } }, 'multipart/form-data'));
  expect((await multipart.sent({ scan: attach('a.txt', 'hi') })).body).toMatch(/name="scan"; filename="a.txt".*hi/s);
  const whole = await post(body(binary, 'image/png'));
  expect(await whole.sent({ file: attach('a.png', 'hi') })).toMatchObject({
    body: 'hi',
    headers: { 'content-type': 'image/png' },
  });
});

const secured = (securitySchemes: object) => ({
  security: [Object.fromEntries(Object.keys(securitySchemes).map((name) => [name, []]))],
  components: { securitySchemes },
});

test.each([
  ['The API Key with format `Token token=<API_KEY>`', 'Token token='],
  ['Send Authorization: SSWS {apiToken}', 'SSWS '],
  ['Token-based authentication with required prefix "Token"', 'Token '],
  ['JWT Authorization header using the Bearer scheme.', 'Bearer '],
  ['Enter: your <key> from the settings page.', ''],
])("a key's prefix is taken from its description, shown, and never sent twice: %j", async (description, prefix) => {
  const key = { type: 'apiKey', in: 'header', name: 'Authorization', description };
  const { sent, notes } = await imported({}, secured({ key }));
  expect(notes).toEqual([`It sends "Authorization: ${prefix}" and then DESK_API_KEY. The file says: ${description}`]);
  for (const DESK_API_KEY of ['k-123456', `${prefix}k-123456`]) {
    expect((await sent({}, { DESK_API_KEY })).headers.authorization).toBe(`${prefix}k-123456`);
  }
});

test('two keys are both secrets, and so is a key that is listed only as a parameter', async () => {
  const keys = Object.fromEntries(['key', 'token'].map((name) => [name, { type: 'apiKey', in: 'query', name }]));
  const two = await imported({ parameters: [query('token', text, { required: true })] }, secured(keys));
  expect((await two.sent({}, { DESK_API_KEY: 'k', DESK_TOKEN: 't' })).path).toBe('/a?key=k&token=t');
  const listed = await imported({ parameters: [{ name: 'Authorization', in: 'header', example: 'Bearer abc' }] });
  expect((await listed.sent({}, { DESK_API_KEY: 'k' })).headers.authorization).toBe('Bearer k');
});

test("a required parameter with one usual value need not be given, and Accept keeps the API's version", async () => {
  const header = (name: string, usual: string) => ({ name, in: 'header', required: true, schema: { default: usual } });
  const { sent } = await imported({ parameters: [header('Accept', 'a/b;version=2'), header('Api-Version', '3')] });
  expect((await sent()).headers).toMatchObject({ accept: 'a/b;version=2', 'api-version': '3' });
});

const integer = { type: 'integer' };
const answer = (properties: object) => ({ 200: { content: { 'application/json': { schema: { properties } } } } });

test.each([
  [[query('page', { ...integer, default: 1 })], { by: 'page', parameter: 'page', first: 1 }],
  [[query('startAt', integer)], { by: 'offset', parameter: 'startAt' }],
  [[query('offset', text, { description: 'An offset token.' })], { by: 'cursor', parameter: 'offset' }],
  [[query('Page', integer), query('PageToken')], { by: 'cursor', parameter: 'PageToken' }],
  [[query('starting_after')], { by: 'last_id', parameter: 'starting_after' }],
])("a list's way of paging is declared, and its only input is a limit: %j", async (parameters, paging) => {
  const size = query('per_page', { ...integer, maximum: 500 });
  const { http, input } = await imported({
    parameters: [...parameters, size],
    responses: answer({ rows: texts, total: integer }),
  });
  expect(http).toMatchObject({
    query: { per_page: '100' },
    result: 'rows',
    paging: { ...paging, max_items: '{{ limit }}' },
  });
  expect(Object.keys(input.properties)).toEqual(['limit']);
});

test('a filter by date is not taken for paging', async () => {
  const parameters = [
    query('after', text, { description: 'A date.' }),
    query('start_at', { format: 'date' }),
    query('limit', integer),
  ];
  expect((await imported({ parameters })).http.paging).toBeUndefined();
});
