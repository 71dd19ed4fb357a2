import { randomBytes } from 'node:crypto';
import { zipSync } from 'fflate';
import iconv from 'iconv-lite';
import { attach, runSkill } from 'skillhand/testing';
import { describe, expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import clean from '../../../skills/data/data_clean/skill.ts';

const CLEAN = 'date,id,city,revenue\n2026-01-15,007,Zürich,1234.5\n2026-02-03,110101199003074518,Köln,-20.25\n';
const ROWS = [
  { date: '2026-01-15', id: '007', city: 'Zürich', revenue: 1234.5 },
  { date: '2026-02-03', id: '110101199003074518', city: 'Köln', revenue: -20.25 },
];
const [HEADER, FIRST, SECOND] = CLEAN.split('\n');

function read(content: string | Uint8Array, options = {}, name = 'a.csv') {
  return runSkill(clean, { table: attach(name, content), ...options });
}

async function values(content: string | Uint8Array, options = {}, name = 'a.csv') {
  const { code, message, data } = await read(content, options, name);
  expect(code, message).toBe(200);
  return data.preview;
}

function workbook(sheets: Record<string, unknown[][]>) {
  const list = Object.entries(sheets).map(([sheet, data]) => ({ sheet, data, dateFormat: 'dd/mm/yyyy' }));
  return writeWorkbook(list as never).toBuffer();
}

describe("a file as people save it gives the clean file's values", () => {
  test.each<[string, string | Uint8Array]>([
    ['as it is', CLEAN],
    ['with a byte-order mark and mixed line ends', `\uFEFF${HEADER}\r\n${FIRST}\r${SECOND}`],
    ['in UTF-16 with tabs', iconv.encode(CLEAN.replaceAll(',', '\t'), 'utf16')],
    ['with decomposed accents and padding', CLEAN.normalize('NFD').replaceAll(',', ' , ')],
    ['with titles above it', `Sales, by city\nExported:,2026-03-01\n\n${CLEAN}`],
    ['with group names above it', `Order,Order,Place,Money\n${CLEAN}`],
    ['with a row of units', `${HEADER}\n,,,EUR\n${FIRST}\n${SECOND}`],
    ['with empty rows and a repeated header', `${HEADER}\n${FIRST}\n,,,\n\n${HEADER}\n${SECOND}\n`],
    ['with totals and a closing remark', `${CLEAN}Total,,,1214.25\n\nPrinted on request\n`],
    ['with a separator hint and a trailing separator', `sep=,\n${CLEAN.replaceAll('\n', ',\n')}`],
    [
      'with semicolons, decimal commas and dotted dates',
      'date;id;city;revenue\n15.01.2026;007;Zürich;1.234,50 €\n03.02.2026;110101199003074518;Köln;-20,25 €\n',
    ],
    [
      'with currency, brackets and American dates',
      `${HEADER}\n1/15/2026,007,Zürich,"$1,234.50"\n2/3/2026,110101199003074518,Köln,($20.25)\n`,
    ],
    ['with spreadsheet day counts', CLEAN.replace('2026-01-15', '46037').replace('2026-02-03', '46056')],
    ['with month names', CLEAN.replace('2026-01-15', '15 Jan 2026').replace('2026-02-03', '"February 3, 2026"')],
  ])('%s', async (_, content) => {
    expect(await values(content)).toEqual(ROWS);
  });

  test('in a code page that is named', async () => {
    expect(await values(iconv.encode(CLEAN, 'win1252'), { encoding: 'windows-1252' })).toEqual(ROWS);
  });

  test('as JSON or JSON Lines, even when an 18-digit ID is a bare number', async () => {
    const lines = ROWS.map((row) => JSON.stringify(row).replace(/"(\d{18})"/, '$1'));
    expect(await values(`{"next": null, "data": [${lines}]}`, {}, 'a.json')).toEqual(ROWS);
    expect(await values(lines.join('\r\n'), {}, 'a.jsonl')).toEqual(ROWS);
  });

  test('as JSON with NaN, nested objects, years as keys, and more digits than a float holds', async () => {
    const json = '[{"a":{"b":NaN},"2026":1.234,"x":12345678901234567.89},{"a":{"b":10},"2026":-Infinity}]';
    expect(JSON.stringify(await values(json, {}, 'a.json'))).toBe(
      JSON.stringify([
        { 'a.b': null, 2026: 1.234, x: '12345678901234567.89' },
        { 'a.b': 10, 2026: null, x: null },
      ]),
    );
    expect((await read(json, {}, 'a.json')).message).toContain('columns a.b, 2026, x');
    expect(await values('[["a","n"],["x",1]]', {}, 'a.json')).toEqual([{ a: 'x', n: 1 }]);
  });

  test.each([
    ['win1251', ['Москва', 'Санкт-Петербург', 'Новосибирск']],
    ['win1250', ['Łódź', 'Kraków', 'Gdańsk', 'Wrocław']],
    ['big5', ['高雄', '台北', '台中', '新竹']],
  ])('in %s, which the message names as a guess', async (encoding, cities) => {
    const { data, message } = await read(iconv.encode(`city,n\n${cities.join(',1\n')},1\n`, encoding));
    expect(data.preview.map(({ city }) => city)).toEqual(cities);
    expect(message).toContain('set encoding');
  });

  test('as a workbook with Excel dates, float noise and a cover sheet', async () => {
    const rows = ROWS.map(({ date, id, city, revenue }) => [new Date(date), id, city, revenue * (1 + Number.EPSILON)]);
    const bytes = await workbook({
      Cover: [['Sales report']],
      Data: [['2026'], [], Object.keys(ROWS[0] ?? {}), ...rows],
    });
    expect(await values(bytes, {}, 'a.xlsx')).toEqual(ROWS);
  });

  test('in a Chinese code page', async () => {
    const bytes = iconv.encode('地区,收入\n华东,１００元\n华北,200元\n合计,300元\n', 'gbk');
    expect(await values(bytes)).toEqual([
      { 地区: '华东', 收入: 100 },
      { 地区: '华北', 收入: 200 },
    ]);
  });

  test('in a code page that has to be named, which the message says', async () => {
    const bytes = iconv.encode('地區,收入\n台北,1\n', 'big5');
    expect((await read(bytes)).message).toContain('set encoding');
    expect(await values(bytes, { encoding: 'big5' })).toEqual([{ 地區: '台北', 收入: 1 }]);
  });

  test('when its first accent is far down the file', async () => {
    const result = await read(`city,note\n${`Bern,${'x'.repeat(1000)}\n`.repeat(400)}Zürich,y\n`);
    expect(String(await result.read(result.data.file))).toMatch(/Zürich,y\n$/);
  });
});

describe('data is not mistaken for layout', () => {
  test.each<[string, string, object[]]>([
    [
      'NA among text',
      'region,n\nNA,n/a\nEU,2\n',
      [
        { region: 'NA', n: null },
        { region: 'EU', n: 2 },
      ],
    ],
    [
      'a company called Total',
      'firm,n\nTotal,1\nShell,2\n',
      [
        { firm: 'Total', n: 1 },
        { firm: 'Shell', n: 2 },
      ],
    ],
    ['years as column names', 'city,2025\nBern,10\n', [{ city: 'Bern', 2025: 10 }]],
    [
      'an unnamed first column',
      ',city\n0,Bern\n1,Genf\n',
      [
        { column_1: 0, city: 'Bern' },
        { column_1: 1, city: 'Genf' },
      ],
    ],
    [
      'a file with no header',
      'Bern,10\nGenf,20\n',
      [
        { column_1: 'Bern', column_2: 10 },
        { column_1: 'Genf', column_2: 20 },
      ],
    ],
    ['two columns with one name', 'n,N\n1,2\n', [{ n: 1, N_2: 2 }]],
    ['exponents of any length', 'v\n5.5e-002\n1.25E+001\n', [{ v: 0.055 }, { v: 12.5 }]],
    ['separators inside quotes', '"id","tags","n","ok"\n"1","a;b;","5"\n', [{ id: 1, tags: 'a;b;', n: 5, ok: null }]],
    ['quotes escaped by a backslash', 'name,n\n"3\\", steel",5\n', [{ name: '3", steel', n: 5 }]],
    ['a backslash that ends a field', 'path,n\n"C:\\",5\n', [{ path: 'C:\\', n: 5 }]],
    ['quotes inside a field', 'name,n\n"Bob" Smith,5\n', [{ name: '"Bob" Smith', n: 5 }]],
    ['padded quotes', 'n,name\n5,   "a, b"\n', [{ n: 5, name: 'a, b' }]],
    ['an empty line inside quotes', 'note,n\r\n"a\r\n\r\nb",5\r\n', [{ note: 'a\n\nb', n: 5 }]],
    ['SQL in names and values', "it's,b\"\n');--, x'\n", [{ "it's": "');--", 'b"': "x'" }]],
    ['mixed currencies', 'price\n$5\n€6\n', [{ price: '$5' }, { price: '€6' }]],
  ])('%s', async (_, content, expected) => {
    expect(await values(content)).toEqual(expected);
  });
});

describe('what a file leaves open is named with its line and the option that settles it', () => {
  test('the order of day and month', async () => {
    const content = 'note,date\n"two\nlines",05/05/2026\nb,03/04/2026\n';
    const { code, message } = await read(content);
    expect(code).toBe(422);
    expect(message).toMatch(/"03\/04\/2026" in column date \(line 4 of a.csv\).*date_order=dmy/);
    expect((await values(content, { date_order: 'dmy' }))[1]).toMatchObject({ date: '2026-04-03' });
    expect((await values(content, { date_order: 'mdy' }))[1]).toMatchObject({ date: '2026-03-04' });
  });

  test('the decimal mark, unless another column proves it', async () => {
    expect((await read('city;n\nBern;1.234\n')).message).toMatch(/"1.234".*line 2.*decimal_mark=comma/);
    expect(await values('city;n\nBern;1.234\n', { decimal_mark: 'comma' })).toEqual([{ city: 'Bern', n: 1234 }]);
    expect(await values('rate;n\n0,5;1.234\n')).toEqual([{ rate: 0.5, n: 1234 }]);
  });

  test('the sheet', async () => {
    const bytes = await workbook({
      Q1: [
        ['a', 'n'],
        ['x', 1],
      ],
      Q2: [
        ['a', 'n'],
        ['y', 2],
      ],
    });
    expect((await read(bytes, {}, 'a.xlsx')).message).toMatch(/several sheets: Q1, Q2.*sheet=/);
    expect(await values(bytes, { sheet: 'q2' }, 'a.xlsx')).toEqual([{ a: 'y', n: 2 }]);
  });
});

test.each<[string, string, string | Uint8Array, number, RegExp]>([
  ['an empty file', 'a.csv', '', 422, /is empty/],
  ['an unclosed quote', 'a.csv', 'a,b\n1,2\n"3,4\n', 422, /never closed.*line 3/],
  ['an unquoted comma', 'a.csv', 'a,b\nx,1\ny,1,200\n', 422, /line 3 has 3 values/],
  ['one column of decimal commas', 'a.csv', 'price\n12,5\n3,75\n', 422, /line 2 has 2 values/],
  ['broken JSON Lines', 'a.jsonl', '{"a":1}\n{"a":\n', 422, /Line 2 .* not valid JSON/],
  ['broken JSON', 'a.json', '[{"a":1},]x', 422, /not valid JSON/],
  ['an empty list', 'a.json', '[]', 422, /is empty/],
  ['a picture', 'a.csv', Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'), 415, /not a table/],
  ['a locked workbook', 'a.xlsx', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 415, /password/],
  ['a zip that is no workbook', 'a.xlsx', zipSync({ 'a.txt': new Uint8Array(1) }), 422, /not an XLSX/],
  ['too many columns', 'a.csv', Array.from({ length: 501 }, (_, at) => `c${at}`).join(), 413, /500 columns/],
])('%s is refused with its cause', async (_, name, content, code, cause) => {
  expect(await read(content, {}, name)).toMatchObject({ code, message: expect.stringMatching(cause) });
});

test('a workbook that would expand past the limit is refused from its directory alone', async () => {
  const zip = Buffer.from(zipSync({ 'xl/sheet.xml': randomBytes(100_000) }));
  zip.writeUInt32LE(90e6, zip.indexOf('PK\x01\x02') + 24);
  expect(await read(zip, {}, 'a.xlsx')).toMatchObject({ code: 413, message: expect.stringContaining('90 MB') });
});
