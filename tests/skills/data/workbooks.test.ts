import { utils, write } from '@e965/xlsx';
import { strToU8, zipSync } from 'fflate';
import { attach, attachFile, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import clean from '../../../skills/data/data_clean/skill.ts';
import query from '../../../skills/data/data_query/skill.ts';

/** A number with a format, given by its code or by the number of a built-in one; or a cell's own XML. */
type Cell = string | number | null | [value: number, format: string | number] | { xml: string };
interface Sheet {
  rows: Cell[][];
  merges?: string[];
  hiddenRows?: number[];
  isHidden?: boolean;
}

/** Written out by hand, so that the reader is not tested against its own writer. A null sheet is a chart tab. */
function workbook(sheets: Record<string, Sheet | null>, settings = '') {
  const formats: (string | number)[] = [0];
  const cellXml = (cell: Cell, place: string) => {
    if (cell === null) return '';
    if (typeof cell === 'string') return `<c r="${place}" t="inlineStr"><is><t>${cell}</t></is></c>`;
    if (typeof cell === 'number') return `<c r="${place}"><v>${cell}</v></c>`;
    if (Array.isArray(cell)) return `<c r="${place}" s="${formats.push(cell[1]) - 1}"><v>${cell[0]}</v></c>`;
    return `<c r="${place}"${cell.xml}</c>`;
  };
  const sheetXml = ({ rows, merges = [], hiddenRows = [] }: Sheet) => {
    const xml = rows.map((row, at) => {
      const cells = row.map((cell, column) => cellXml(cell, `${'ABCDEF'[column]}${at + 1}`));
      return `<row r="${at + 1}"${hiddenRows.includes(at + 1) ? ' hidden="1"' : ''}>${cells.join('')}</row>`;
    });
    const merged = merges.map((range) => `<mergeCell ref="${range}"/>`).join('');
    return `<worksheet><sheetData>${xml.join('')}</sheetData><mergeCells>${merged}</mergeCells></worksheet>`;
  };
  const entries = Object.entries(sheets);
  const each = <T>(items: T[], xml: (item: T, at: number) => string) => items.map(xml).join('');
  const type = 'application/vnd.openxmlformats-officedocument.spreadsheetml';
  const relation = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const parts = {
    ...Object.fromEntries(entries.map(([, it], at) => [`xl/s${at}.xml`, it ? sheetXml(it) : '<chartsheet/>'])),
    '[Content_Types].xml': `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
      <Override PartName="/xl/workbook.xml" ContentType="${type}.sheet.main+xml"/>
      <Override PartName="/xl/styles.xml" ContentType="${type}.styles+xml"/></Types>`,
    'xl/workbook.xml': `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">${settings}<sheets>
      ${each(entries, ([name, it], at) => `<sheet name="${name}" r:id="r${at}"${it?.isHidden ? ' state="hidden"' : ''}/>`)}
      </sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${each(entries, ([, it], at) => `<Relationship Id="r${at}" Type="${relation}/${it ? 'work' : 'chart'}sheet" Target="s${at}.xml"/>`)}</Relationships>`,
    'xl/styles.xml': `<styleSheet><numFmts>${each(formats, (it, at) => (typeof it === 'string' ? `<numFmt numFmtId="${200 + at}" formatCode="${it.replaceAll('"', '&quot;')}"/>` : ''))}</numFmts>
      <cellXfs>${each(formats, (it, at) => `<xf numFmtId="${typeof it === 'string' ? 200 + at : it}"/>`)}</cellXfs></styleSheet>`,
  };
  const zipped = zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])));
  return attach('a.xlsx', zipped);
}

const read = (sheet: Sheet, options = {}, settings = '') =>
  runSkill(clean, { table: workbook({ Data: sheet }, settings), ...options });
const rowsOf = (text: string) =>
  text.split('\n').map((line) => line.split(',').map((cell) => (/^\d+$/.test(cell) ? Number(cell) : cell || null)));
const SMALL = { rows: rowsOf('item,n\na,1\nb,2') };

test('each way to store a value gives what Excel shows, with dates in ISO order and no digit lost', async () => {
  const cases: [Cell, string][] = [
    [{ xml: ' t="inlineStr"><is><t>plain, </t><r><rPr><b/></rPr><t>bold</t></r></is>' }, 'plain, bold'],
    [{ xml: ' t="inlineStr"><is><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is>' }, '東京'],
    [{ xml: ' t="str"><f>A1</f><v>R&amp;D_x0021_</v>' }, 'R&D!'],
    [{ xml: ' t="b"><v>1</v>' }, 'TRUE'],
    [{ xml: ' t="e"><v>#DIV/0!</v>' }, '#DIV/0!'],
    [{ xml: '><v>110101199003074518</v>' }, '110101199003074518'],
    [0.1 + 0.2, '0.3'],
    [[46082, 14], '2026-03-01'],
    [[46082, 31], '2026-03-01'],
    [[46082, 'yyyy"年"m"月"'], '2026-03-01'],
    [[46082.999999999, '[$-409]d-mmm-yy h:mm AM/PM'], '2026-03-02'],
    [[46082.5000029, 'yyyy-mm-dd hh:mm:ss.000'], '2026-03-01 12:00:00.251'],
    [[1, 14], '1900-01-01'],
    [[0.3125, 20], '07:30:00'],
    [[1.5625, '[h]:mm'], '37:30:00'],
    [[1.5625, 46], '37:30:00'],
    [[0.075, '0.0%'], '7.5%'],
    [[1234.5, '#,##0.00\\ [$€-407]'], '1234.5 €'],
    [[12, '[Red]0" days"'], '12'],
    [[1234567, '$#,##0,"K"'], '1234567'],
    [[501, '00000'], '00501'],
    [[5551234567, '(###) ###-####'], '(555) 123-4567'],
    [[1200, '#,##0'], '1200'],
  ];
  const table = workbook({ Data: { rows: [['case', 'shown'], ...cases.map(([cell], at) => [`c${at}`, cell])] } });
  const sql = "SELECT string_agg(shown, '|') AS whole FROM t1";
  const { data, read } = await runSkill(query, { tables: [table], sql, header_row: 1 });
  expect(
    String(await read(data.file))
      .split('"')[1]
      ?.split('|'),
  ).toEqual(cases.map(([, shown]) => shown));
});

test('dates count from 1904 where the workbook says so', async () => {
  const sheet: Sheet = { rows: [['day'], [[44620, 14]]] };
  expect((await read(sheet, {}, '<workbookPr date1904="true"/>')).data.preview).toEqual([{ day: '2026-03-01' }]);
});

test('a typed 1.234 is no thousand, whatever the text beside it proves', async () => {
  const { data } = await read({ rows: [...rowsOf('weight,rate'), [1.234, '0,5']] });
  expect(data.preview).toEqual([{ weight: 1.234, rate: 0.5 }]);
});

test('a merged label holds for each of its rows, and a merged amount counts once', async () => {
  const rows = rowsOf('region,city,budget\nNorth,Aby,10\n,Bree,\nSouth,Cole,5');
  expect((await read({ rows, merges: ['A2:A3', 'C2:C3'] })).data.preview.slice(0, 2)).toEqual([
    { region: 'North', city: 'Aby', budget: 10 },
    { region: 'North', city: 'Bree', budget: null },
  ]);
});

test('names that repeat take the merged groups above them, and a merged title is no header', async () => {
  const rows = rowsOf('Sales report\nregion,Q1,,Q2\n,units,sales,units,sales\nNorth,1,10,2,20\nSouth,3,30,4,40');
  const { data } = await read({ rows, merges: ['A1:E1', 'A2:A3', 'B2:C2', 'D2:E2'] });
  expect(data.preview[0]).toEqual({ region: 'North', 'Q1 units': 1, 'Q1 sales': 10, 'Q2 units': 2, 'Q2 sales': 20 });
});

test('hidden rows are left out and named, unless they are asked for', async () => {
  const sheet = { ...SMALL, hiddenRows: [2] };
  expect(await read(sheet)).toMatchObject({ data: { rows: 1 }, message: expect.stringContaining('1 hidden row') });
  expect((await read(sheet, { hidden_rows: 'keep' })).data.rows).toBe(2);
});

test('hidden sheets and chart tabs are passed over, and a larger table on a later sheet is asked about', async () => {
  const large = { rows: rowsOf(`code,zone${'\nP,1'.repeat(20)}`) };
  const table = workbook({ Chart: null, Old: { ...large, isHidden: true }, Sales: SMALL });
  expect(await runSkill(clean, { table })).toMatchObject({
    data: { rows: 2 },
    message: expect.stringContaining('Did not read Old (hidden)'),
  });
  expect((await runSkill(clean, { table, sheet: 'old' })).data.rows).toBe(20);
  const both = await runSkill(clean, { table: workbook({ Sales: SMALL, Postcodes: large }) });
  expect(both).toMatchObject({ code: 422, message: expect.stringContaining('Sales, Postcodes') });
});

test.each([
  ['no value', '', ''],
  ['0 and a request to recalculate', '<v>0</v>', '<calcPr fullCalcOnLoad="1"/>'],
])('formulas saved with %s are named, and never read as numbers', async (_, value, settings) => {
  const rows = [...rowsOf('item,n,twice'), ['a', 1, { xml: `><f>B2*2</f>${value}` }]];
  expect(await read({ rows }, {}, settings)).toMatchObject({
    data: { preview: [{ twice: '=B2*2' }] },
    message: expect.stringContaining('1 formula with no saved value'),
  });
});

test('a row that its formula makes a total is left out whatever its label, but a running balance is data', async () => {
  const formula = (text: string, value: number) => ({ xml: `><f>${text}</f><v>${value}</v>` });
  const rows = [
    ['item', 'cost', 'so far'],
    ['Rent', 10, formula('B2', 10)],
    ['Power', formula('B2*2', 20), formula('C2+B3', 30)],
    ['Fixed', formula('SUM($B$2:B3)', 30)],
    ['Food', 5, formula('SUM(C2:C3)', 40)],
    [null, formula('B4+B5', 35)],
  ];
  const { data, message } = await read({ rows });
  expect(data.preview.map(({ item }) => item)).toEqual(['Rent', 'Power', 'Food']);
  expect(message).toContain('Left out 2 totals rows at row 4, 6');
  expect((await read({ rows }, { totals: 'keep' })).data.rows).toBe(5);
});

test('cells with an error are named', async () => {
  const rows = [...rowsOf('item,n\na,1'), ['b', { xml: ' t="e"><v>#DIV/0!</v>' }]];
  expect((await read({ rows })).message).toContain('1 error, such as #DIV/0!');
});

test("LibreOffice's hidden sheets and rows are passed over too, but not the rows of a folded group", async () => {
  const { data, message } = await runSkill(clean, { table: attachFile('tests/skills/data/fixtures/hidden.ods') });
  expect(data.preview.map(({ item }) => item)).toEqual(['shown', 'folded', 'last']);
  expect(message).toMatch(/1 hidden row.*Did not read Old \(hidden\)/);
});

test.each(['xls', 'ods', 'html'] as const)('a workbook saved as %s gives the same table', async (bookType) => {
  const sheet = utils.aoa_to_sheet([
    ['day', 'city', 'n'],
    [{ t: 'n', v: 46082, z: 'yyyy-mm-dd' }, 'Zürich', 1.5],
  ]);
  const bytes = write(utils.book_new(sheet), { bookType, type: 'buffer' });
  const { data } = await runSkill(clean, { table: attach(bookType === 'ods' ? 'a.ods' : 'a.xls', bytes) });
  expect(data.preview).toEqual([{ day: '2026-03-01', city: 'Zürich', n: 1.5 }]);
});
