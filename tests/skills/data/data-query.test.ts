import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attach, runSkill } from 'skillhand/testing';
import { expect, onTestFinished, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import query from '../../../skills/data/data_query/skill.ts';

const tables = [
  attach('Q3 Orders.csv', 'Date;Customer ID;Amount\n15.07.2026;007;0,1\n16.07.2026;007;0,2\n01.08.2026;7;1.000,5\n'),
  attach('customers.json', '[{"id": "007", "city": "Bern"}, {"id": "7", "city": "上海"}]'),
];

test('joins tables by file name or position, with exact sums and IDs, and shows the SQL', async () => {
  const sql =
    'SELECT city, sum(amount) AS total, max(date) AS latest FROM q3_orders JOIN t2 ON "customer id" = id GROUP BY 1 ORDER BY 2';
  const { data, message, read } = await runSkill(query, { tables, sql });
  expect(data.preview).toEqual([
    { city: 'Bern', total: 0.3, latest: '2026-07-16' },
    { city: '上海', total: 1000.5, latest: '2026-08-01' },
  ]);
  expect(String(await read(data.file))).toContain('Bern,0.3,2026-07-16');
  expect(message).toContain(sql);
  expect(message).toContain('Date, Customer ID, Amount');
});

test('each sheet of a workbook is a table', async () => {
  const sheets = ['Q1', 'Q2'].map((sheet, at) => ({
    sheet,
    data: [
      ['item', 'n'],
      ['a', at + 1],
    ],
  }));
  const book = attach('plan.xlsx', await writeWorkbook(sheets).toBuffer());
  const sql = 'SELECT a.n + b.n AS n FROM plan_q1 a JOIN plan_q2 b USING (item);';
  expect((await runSkill(query, { tables: [book], sql })).data.preview).toEqual([{ n: 3 }]);
});

test("times with an offset are read as moments in the requester's zone", async () => {
  const log = attach('log.csv', 'seen\n2026-07-01T23:30:00Z\n2026-07-02T09:00:00+02:00\n');
  const input = { tables: [log], sql: 'SELECT seen::DATE AS day, count(*) AS n FROM log GROUP BY 1' };
  expect((await runSkill(query, input, { timezone: 'Asia/Shanghai' })).data.preview).toEqual([
    { day: '2026-07-02', n: 2 },
  ]);
});

test('a long result is previewed, and whole in the file', async () => {
  const { data, read } = await runSkill(query, { tables, sql: 'FROM range(5000)' });
  expect([data.rows, data.preview.length]).toEqual([5000, 20]);
  expect(String(await read(data.file))).toMatch(/\n4999\n$/);
});

test.each([
  'SELECT price FROM t1',
  'SELEC 1',
  'SELECT city::INT FROM t2',
  "SELECT CASE WHEN range < 900000 THEN 1 ELSE error('late') END FROM range(1000000)",
])('the error in %s lists the tables and columns', async (sql) => {
  const { code, message } = await runSkill(query, { tables, sql });
  expect(code).toBe(400);
  expect(message).toContain('q3_orders or t1 (Date date, Customer ID text, Amount number); customers or t2 (id text');
});

test('text with no statement in it is refused', async () => {
  expect((await runSkill(query, { tables, sql: '-- later' })).code).toBe(400);
});

test('an open date order stops only a query that uses the column', async () => {
  const open = [attach('a.csv', 'due,n\n03/04/2026,5\n')];
  expect((await runSkill(query, { tables: open, sql: 'SELECT sum(n) FROM a' })).code).toBe(200);
  expect((await runSkill(query, { tables: open, sql: 'SELECT max(due) FROM a' })).message).toContain('date_order');
});

test('a query reaches no other file or server, and changes nothing', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'data-query-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'other.csv'), 'word\nunattached\n');
  let requests = 0;
  const server = createServer((_, response) => response.end(`n\n${++requests}\n`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  for (const sql of [
    `FROM read_csv('${folder}/other.csv')`,
    `FROM '${folder}/other.csv'`,
    `FROM glob('${folder}/*')`,
    `FROM read_csv('${url}/a.csv')`,
    `COPY t1 TO '${folder}/copy.csv'`,
    'SET enable_external_access = true',
    'SELECT 1; DROP TABLE customers',
  ]) {
    const { code, message } = await runSkill(query, { tables, sql });
    expect(code, sql).toBe(400);
    expect(message).not.toContain('unattached');
  }
  expect(readdirSync(folder)).toEqual(['other.csv']);
  expect(requests).toBe(0);
});

test('a parameter with no value is refused, and columns with one name are both returned', async () => {
  expect((await runSkill(query, { tables, sql: 'SELECT $1' })).code).toBe(400);
  expect((await runSkill(query, { tables, sql: 'SELECT 1 AS n, 1 / 3 AS n' })).data.preview).toEqual([
    { n: 1, n_2: 0.333333333333333 },
  ]);
});
