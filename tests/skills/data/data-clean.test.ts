import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { strFromU8, unzipSync } from 'fflate';
import { attach, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import clean from '../../../skills/data/data_clean/skill.ts';

const sales = attach('sales.csv', 'item,n\na,1\na,1.0\nb,\n,3\n');
const risky = attach('a.csv', '=name,n,id,day\n=1+1,-5,110101199003074518,2026-07-01\n@SUM(A1),-0.5,007,\n-2+3,1,1,\n');

test('keeps repeated rows unless asked, and says how many there are', async () => {
  const { data, message } = await runSkill(clean, { table: sales });
  expect(data).toMatchObject({ rows: 4, duplicates: 1 });
  expect(message).toContain('Kept 1 repeated row');
});

test('format=excel gives a workbook', async () => {
  const { data, read } = await runSkill(clean, { table: sales, format: 'excel' });
  expect(data.file.name).toBe('sales-clean.xlsx');
  expect(unzipSync(await read(data.file))).toHaveProperty(['xl/workbook.xml']);
});

test('removes duplicates, drops and fills missing values when asked', async () => {
  const input = { table: sales, duplicates: 'remove', drop_missing: ['ITEM'], fill_missing: { n: '0' } };
  const { data, read } = await runSkill(clean, input);
  expect(String(await read(data.file))).toBe('\uFEFFitem,n\na,1\nb,0\n');
});

test('refuses to fill a column of numbers with text', async () => {
  expect((await runSkill(clean, { table: sales, fill_missing: { n: 'some' } })).code).toBe(400);
});

test('no CSV cell becomes a formula, and negative numbers stay numbers', async () => {
  const { data, read } = await runSkill(clean, { table: risky });
  expect(String(await read(data.file))).toBe(
    "\uFEFF'=name,n,id,day\n'=1+1,-5,110101199003074518,2026-07-01\n'@SUM(A1),-0.5,007,\n'-2+3,1,1,\n",
  );
});

test('no XLSX cell becomes a formula, and negative numbers stay numbers', async () => {
  const { data, read } = await runSkill(clean, { table: risky, format: 'xlsx' });
  const sheet = strFromU8(unzipSync(await read(data.file))['xl/worksheets/sheet1.xml'] ?? new Uint8Array());
  expect(sheet).toContain('<v>-5</v>');
  expect(sheet).not.toMatch(/<f[ >]/);
});

test.each(['csv', 'xlsx'])('a written %s file reads back with the same values', async (format) => {
  const first = await runSkill(clean, { table: risky, format });
  expect((await runSkill(clean, { table: first.data.file })).data.preview).toEqual(first.data.preview);
});

test('no written text starts a formula, and each reads back unchanged', async () => {
  const units = fc.constantFrom(...`=+-@＝' \t\n",;1a(`);
  const texts = fc.sample(fc.string({ unit: units }), { seed: 1, numRuns: 300 }).map((text) => `${text.trim()}z`);
  const first = await runSkill(clean, { table: texts.map((text) => ({ text })) });
  const csv = await first.read(first.data.file);
  const written = parse(csv, { from: 2, bom: true }).flat();
  expect(written.filter((text) => /^\s*[=+\-@＝]/.test(text))).toEqual([]);
  expect(written.map((text, at) => (text === `'${texts[at]}` ? text.slice(1) : text))).toEqual(texts);
  const second = await runSkill(clean, { table: first.data.file });
  expect(String(await second.read(second.data.file))).toBe(String(csv));
});
