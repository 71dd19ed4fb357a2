import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cli, root } from '../../support/cli.ts';
import { type Postgres, startPostgres } from '../../support/postgres.ts';
import { userFolder } from '../../support/skill-folder.ts';
import { runDeclared } from './declared-skill.ts';

let server: Postgres;
beforeAll(async () => {
  server = await startPostgres();
  await server.admin.query(`
    CREATE TABLE orders (id int, customer text);
    INSERT INTO orders VALUES (1, 'O''Hara'), (2, 'Li'), (3, 'Li');
    CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM orders';
    CREATE ROLE reader LOGIN; GRANT ALL ON orders TO reader`);
});
afterAll(() => server?.stop());

const run = (fields: object, input = {}, role = 'reader') =>
  runDeclared(fields, input, { env: { DB_READ_URL: server.urlFor(role) } });

test('a skill.yaml answers through the CLI, from its own process and with its own secret', async () => {
  const { dir } = userFolder({
    'skillhand.yaml': 'skills: []',
    'skills/shop/orders/skill.yaml': `version: 1.0.0
description: Lists a customer's orders.
input: { properties: { customer: { type: string } }, required: [customer] }
sql:
  secret: SHOP_URL
  query: select id from orders where customer = {{ customer }};`,
  });
  symlinkSync(join(root, 'node_modules'), join(dir, 'node_modules'));
  const env = { SKILLHAND_DIR: dir, SKILLHAND_DATA_DIR: join(dir, 'data'), SHOP_URL: server.urlFor('reader') };
  const result = await cli(['skill', 'run', 'shop.orders', '--json', '--input', `{"customer":"O'Hara"}`], env);
  expect(result.json()).toMatchObject({ code: 200, data: { rows: [{ id: 1 }], truncated: false } });
});

test('a value stays a value, a list is an array, and an absent one is NULL', async () => {
  const input = { properties: { name: {}, ids: {} } };
  const query =
    'select id from orders where ({{ name }}::text is null or customer = {{ name }}) and id = any({{ ids }})';
  const rows = async (values: object) => (await run({ input, sql: { query } }, values)).data.rows;
  expect(await rows({ ids: [1, 3] })).toEqual([{ id: 1 }, { id: 3 }]);
  expect(await rows({ ids: [1, 3], name: 'Li' })).toEqual([{ id: 3 }]);
  expect(await rows({ ids: [1, 3], name: "x' or '1'='1" })).toEqual([]);
});

test('rows past the limit are left out, and the reply says so', async () => {
  expect(await run({ sql: { query: 'select id from orders order by id', max_rows: 2 } })).toMatchObject({
    message: expect.stringContaining('There are more'),
    data: { rows: [{ id: 1 }, { id: 2 }], truncated: true },
  });
});

test("a write, a slow query and an administrator's login are refused", async () => {
  expect((await run({ sql: { query: 'select wipe()' } })).code).toBe(403);
  expect((await run({ sql: { query: 'select pg_sleep(30)' }, timeout_ms: 1500 })).code).toBe(408);
  expect((await run({ sql: { query: 'select 1' } }, {}, 'admin')).code).toBe(412);
  expect((await server.admin.query('select * from orders')).rowCount).toBe(3);
});
