import { readFileSync } from 'node:fs';
import * as docx from 'docx';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { attach, attachFile, runSkill } from 'skillhand/testing';
import { describe, expect, it } from 'vitest';
import skill from '../../../skills/docs/document_read/skill.ts';

const fixture = (name: string) => attachFile(new URL(`fixtures/${name}`, import.meta.url));
const textOf = async (document: object, more = {}) => (await runSkill(skill, { document, ...more })).data.text;
const html = (source: string) => textOf(attach('page.html', source));

describe('document_read', () => {
  it.each(['travel.docx', 'travel.pdf'])('gives the headings, table and lists of %s', async (name) => {
    const text = await textOf(fixture(name));
    expect(text).toMatch(/^# Travel policy\n\n#+ Limits 限额\n\nStaff in R&D set user_id and write to ops@example.com/);
    expect(text).toContain(
      String.raw`\<b>anything\</b>. ${'Claims are paid within thirty days of the trip. '.repeat(3)}`,
    );
    expect(text.slice(text.indexOf('| City'))).toBe(String.raw`| City | Hotel | Notes |
| - | - | - |
| Berlin | 120 EUR | Breakfast is included in the nightly rate here |
| San Francisco and the wider Bay Area | 300 USD | a \| b |
| 上海 | | 需要发票 second |

- Book early
- Keep receipts

1. Ask
2. Claim`);
  });

  it("gives a deck's titles, bullets, notes, tables and the figures of its charts", async () => {
    const first = '## Slide 1: Roadmap 路线图\n\n- Ship\n  - in March\n- Hire\n\n> Notes: Mention the budget';
    const second =
      '## Slide 2: Numbers\n\n| Plan | Fee |\n| - | - |\n| Pro | 5 |\n\n| | Sales |\n| - | - |\n| Q1 | 10 |\n| Q2 | 20 |';
    expect(await textOf(fixture('roadmap.pptx'))).toBe(`${first}\n\n${second}`);
    expect(await textOf(fixture('roadmap.pptx'), { first_page: 2 })).toBe(second);
  });

  it("puts a PDF form's values beside their labels", async () => {
    const text = await textOf(fixture('form.pdf'));
    expect(text).toMatch(
      /Name:\W+Ada.*Country:\W+Germany.*☑ I have receipts\s+☐ Paid in advance\s+Remarks: Late train/s,
    );
  });

  it.each(['struck-libreoffice.pdf', 'struck-chromium.pdf'])(
    'marks what is struck out in %s, to the letter',
    async (name) => {
      const text = await textOf(fixture(name));
      expect(text).toContain(
        'within ~~30~~ 14 days of the invoice, and a fee of ~~$5~~$7 is due for every further week.',
      );
      expect(text).toMatch(/ ~~Either party [^~]+ notice & no reason, [^~]+ was ordered\.~~ Notice is given/);
      expect(text).toContain('| Team | ~~120 EUR~~ 99 EUR |\n| Solo | 12 EUR |');
      expect(text).toContain('付款期限为~~三十~~十四天。');
    },
  );

  it("takes a reviewer's strike-out as one, and not a chart's grid behind a label", async () => {
    const drawn = 'BT /F 10 Tf 100 700 Td (Fee 500 700) Tj 0 -100 Td (Peak 42) Tj ET 50 603 m 400 603 l S';
    const pdf = `%PDF-1.4
      1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
      2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
      3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
        /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>/Annots[5 0 R]>> endobj
      4 0 obj <</Length ${drawn.length}>> stream\n${drawn}\nendstream endobj
      5 0 obj <</Subtype/StrikeOut/Rect[124 698 142 708]/QuadPoints[124 708 142 708 124 698 142 698]>> endobj
      trailer <</Root 1 0 R>>`;
    expect(await textOf(attach('reviewed.pdf', pdf))).toBe('Fee ~~500~~ 700\n\nPeak 42');
  });

  it('finds a label that stands above its field', async () => {
    expect(await textOf(fixture('label-above.pdf'))).toContain('Cost centre: CC-41');
  });

  it('keeps a table whole past a row of one cell, and paragraphs whole in each of two columns', async () => {
    const text = await textOf(fixture('columns.pdf'));
    expect(text).toContain('| London | 180 | 50 |\n| | 150 | |\n| Paris | 170 | 45 |');
    expect(text.match(/^Paragraph \d .* its column\.$/gm)).toHaveLength(3);
  });

  it("gives the values of Word's simple fields and drop-down lists", async () => {
    const list = '<w:result w:val="1"/><w:listEntry w:val="USD"/><w:listEntry w:val="EUR"/>';
    const xml = `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body><w:p>
      <w:fldSimple w:instr="MERGEFIELD amount"><w:r><w:t>480 </w:t></w:r></w:fldSimple>
      <w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:ddList>${list}</w:ddList></w:ffData></w:fldChar></w:r>
      <w:r><w:fldChar w:fldCharType="end"/></w:r></w:p></w:body></w:document>`;
    expect(await textOf(attach('claim.docx', zipSync({ 'word/document.xml': strToU8(xml) })))).toBe('480 EUR');
  });

  it("keeps Word's raised digits apart, leaves out its hidden text, and numbers its lists as it does", async () => {
    const item = (text: string, instance = 0) =>
      new docx.Paragraph({ text, numbering: { reference: 'n', level: 0, instance } });
    const runs = [
      { text: '$50' },
      { text: '1', superScript: true },
      { text: ' secret', vanish: true },
      { text: ' too', style: 'Aside' },
    ];
    const children = [
      item('a'),
      item('b'),
      new docx.Paragraph({ children: runs.map((it) => new docx.TextRun(it)) }),
      item('c'),
      item('d', 1),
    ];
    const document = new docx.Document({
      styles: { characterStyles: [{ id: 'Aside', name: 'Aside', run: { vanish: true } }] },
      numbering: { config: [{ reference: 'n', levels: [{ level: 0, format: 'decimal', text: '%1.' }] }] },
      sections: [{ children }],
    });
    const { data, message } = await runSkill(skill, {
      document: attach('a.docx', await docx.Packer.toBuffer(document)),
    });
    expect(data.text).toBe('1. a\n2. b\n\n$50¹\n\n3. c\n\n1) d');
    expect(message).toContain('hidden text was left out');
  });

  it("keeps a PDF's raised digits apart, and on their line", async () => {
    const drawn =
      'BT /F 10 Tf 50 700 Td (Fee $50) Tj /F 8 Tf 5 Ts (1) Tj /F 10 Tf 0 Ts ( for 10) Tj /F 8 Tf 5 Ts (6) Tj /F 10 Tf 0 Ts ( units) Tj ET';
    const objects = [
      '<</Type/Catalog/Pages 2 0 R>>',
      '<</Type/Pages/Kids[3 0 R]/Count 1>>',
      '<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>',
      `<</Length ${drawn.length}>>stream\n${drawn}\nendstream`,
    ];
    const pdf = `%PDF-1.4\n${objects.map((it, at) => `${at + 1} 0 obj\n${it}\nendobj\n`).join('')}trailer\n<</Root 1 0 R>>`;
    expect(await textOf(attach('a.pdf', pdf))).toBe('Fee $50¹ for 10⁶ units');
  });

  it("gives a chart's dates and percentages as such", async () => {
    const parts = unzipSync(readFileSync(new URL('fixtures/roadmap.pptx', import.meta.url)));
    const cache = (format: string, value: number) =>
      `<c:numCache><c:formatCode>${format}</c:formatCode><c:pt idx="0"><c:v>${value}</c:v></c:pt></c:numCache>`;
    const path = String(Object.keys(parts).find((it) => /charts\/chart\d*\.xml$/.test(it)));
    const series = `<c:cat>${cache('mmm\\-yy', 46023)}</c:cat><c:val>${cache('0%', 0.91)}</c:val>`;
    parts[path] = strToU8(strFromU8(parts[path]).replace(/<c:cat>.*<\/c:val>/s, series));
    expect(await textOf(attach('a.pptx', zipSync(parts)))).toContain('| 2026-01-01 | 91% |');
  });

  it("gives an HTML form's values, and not its hints or what is hidden", async () => {
    const text = await html(`<script>x()</script><p hidden>no</p><p>Name: <input value="Ada" disabled>
      Town: <input placeholder="Paris"></p><p>Plan: <select><option>Free<option selected>Pro</select></p>`);
    expect(text.trim()).toMatch(/^Name: Ada Town:\s+Plan: Pro$/);
  });

  it('keeps a table inside a table that only lays out the page', async () => {
    const inner = '<table><caption>Fees</caption><tr><td colspan=2>Plan<tr><td>Pro<td><p>5</p><p>EUR</p></table>';
    expect(await html(`<table><tr><td><h1>Offer</h1><td>${inner}</table>`)).toBe(
      '# Offer\n\nFees\n\n| Plan | |\n| - | - |\n| Pro | 5 EUR |',
    );
  });

  const bomb = zipSync({ 'word/document.xml': new Uint8Array(21 * 2 ** 20) }, { level: 1 });
  const lying = Buffer.from(bomb);
  lying.writeUInt32LE(100, lying.lastIndexOf('PK\x01\x02') + 24);
  it.each([
    [attach('bomb.docx', bomb), 413, 'unpacks to over 20 MB'],
    [attach('lying.docx', lying), 400, 'damaged'],
    [{ ...attach('huge.pptx', ''), size: 2 ** 30 }, 413, 'over the limit of 50 MB'],
    [attach('other.docx', zipSync({ 'a.xml': strToU8('<a/>') })), 400, 'not what its name says'],
    [attach('other.pptx', zipSync({ 'a.xml': strToU8('<a/>') })), 400, 'not what its name says'],
    [attach('old.docx', Buffer.from('d0cf11e0a1b11ae1', 'hex')), 422, 'password'],
    [fixture('locked.pdf'), 422, 'password'],
    [attach('deep.html', '<div>'.repeat(100_000)), 422, 'nested too deeply'],
    [attach('empty.html', '<div id="app"></div>'), 422, 'holds no text'],
  ])('says why it cannot read $name', async (document, code, words) => {
    expect(await runSkill(skill, { document })).toMatchObject({ code, message: expect.stringContaining(words) });
  });
});
