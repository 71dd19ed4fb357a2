import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readApi } from '../../../bot/workbench/openapi/document.ts';
import { toSkill } from '../../../bot/workbench/openapi/to-skill.ts';
import { serve } from '../../support/loopback-server.ts';
import { userFolder } from '../../support/skill-folder.ts';

const api = await readApi('tests/workbench/openapi/billing.yaml');
const [get, update, upload] = api.operations;

async function importOne(operation: object, top: object = {}) {
  const servers = [{ url: 'https://api.example.com' }];
  const document = { openapi: '3.1.0', servers, paths: { '/a': { post: operation } }, ...top };
  const read = await readApi(join(userFolder({ 'api.json': `\ufeff${JSON.stringify(document)}` }).dir, 'api.json'));
  return parse(toSkill(read, read.operations[0], 'team').yaml);
}

test('parameters, the server and the key come through references, and how the key is sent is said', () => {
  const { name, yaml, notes } = toSkill(api, get, 'billing');
  expect(name).toBe('get_invoice_by_id');
  expect(parse(yaml).http).toEqual({
    method: 'GET',
    url: 'https://eu.example.com/v1/invoices/{{ invoice_id }}',
    query: { expand: '{{ expand }}', filter: '{{ filter }}' },
    styles: { filter: 'brackets' },
    auth: { type: 'header', name: 'X-Api-Key', secret: 'BILLING_API_KEY' },
  });
  expect(notes).toEqual(['It sends "X-Api-Key: " and then BILLING_API_KEY.']);
});

test("a body's writable fields become parameters, with 3.0's rules translated and no default to overwrite with", () => {
  const { yaml, notes } = toSkill(api, update, 'billing');
  const { input, http } = parse(yaml);
  expect(Object.keys(http.body)).toEqual(['amount', 'state', 'parent', 'dueDate']);
  expect(input).toMatchObject({
    required: ['invoice_id', 'amount'],
    properties: { amount: { exclusiveMinimum: 0 }, due_date: { type: ['string', 'null'] } },
  });
  expect(input.properties.state).toEqual({ type: 'string' });
  expect(http.headers).toEqual({ 'Idempotency-Key': '{{ context.idempotency_key }}' });
  expect(notes.join(' ')).toMatch(/OAuth.*recursive/);
});

test('a 3.1 file in JSON gives a form, and two parameters of one name stay apart', async () => {
  const schema = { properties: { id: { type: ['string', 'null'] } } };
  const { http } = await importOne({
    parameters: [{ name: 'id', in: 'query', schema: { type: 'integer' } }],
    requestBody: { content: { 'application/x-www-form-urlencoded': { schema } } },
  });
  expect(http).toMatchObject({ query: { id: '{{ id }}' }, form: { id: '{{ body_id }}' } });
});

test('a password becomes a sensitive parameter', async () => {
  const schema = { properties: { user: { type: 'string' }, newPassword: { type: 'string', format: 'password' } } };
  const { sensitive } = await importOne({ requestBody: { content: { 'application/json': { schema } } } });
  expect(sensitive).toEqual(['new_password']);
});

test('a reference to an address is refused, and never fetched', async () => {
  const server = await serve((_request, response) => response.end('{"type":"string"}'));
  const remote = { $ref: `${server.url}/a.json` };
  for (const parameter of [remote, { name: 'a', in: 'query', schema: remote }]) {
    await expect(importOne({ parameters: [parameter] })).rejects.toThrow('never fetched');
  }
  expect(server.received).toEqual([]);
});

test('what cannot be expressed is refused with its cause', async () => {
  expect(() => toSkill(api, upload, 'billing')).toThrow('multipart/form-data');
  await expect(importOne({}, { servers: [{ url: '/v3' }] })).rejects.toThrow('--base-url https://api.example.com/v3');
  await expect(importOne({ security: [{ a: [], b: [] }] })).rejects.toThrow('a with b');
  await expect(importOne({ parameters: [{ name: 'sid', in: 'cookie', required: true }] })).rejects.toThrow('cookie');
  await expect(importOne({}, { openapi: undefined, swagger: '2.0' })).rejects.toThrow('not OpenAPI 3.0 or 3.1');
  await expect(importOne({ parameters: [{ $ref: '#/nowhere' }] })).rejects.toThrow('nowhere');
});

test.each([
  ['<b>Billing</b>\nAPI', 'Sends POST /a to Billing API.'],
  [null, 'Sends POST /a to the API.'],
])('an operation with no words of its own is described by a plain title: %j', async (title, description) => {
  expect(await importOne({}, { info: { title } })).toMatchObject({ description });
});

test('an empty file is called empty', async () => {
  await expect(readApi(join(userFolder({ 'api.yaml': '\n' }).dir, 'api.yaml'))).rejects.toThrow('It is empty.');
});
