import { strFromU8, unzipSync } from 'fflate';
import { attachFile, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import { piecesOf, withPdf } from '../../../skills/_shared/documents/pdf-file.ts';
import documentRead from '../../../skills/docs/document_read/skill.ts';
import skill from '../../../skills/docs/report_format/skill.ts';

const input = () => ({
  title: '三季度回顾',
  summary: '## 风险\n\n**重点：**联调延期 in Łódź\u0007\n\n- 第一项\n- <b>raw</b>',
  sections: [
    { heading: '价格', rows: [{ 方案: '专业版', 月费: 1299 }], images: [attachFile('samples/photo-hills.jpg')] },
  ],
});

test.each([
  ['pdf', '/Subtype /Image'],
  ['docx', 'word/media/'],
])('a report as %s reads back with its Chinese text, list and table, and holds its image', async (format, image) => {
  const { data, read } = await runSkill(skill, { ...input(), format });
  expect(data.file.name).toBe(`三季度回顾.${format}`);
  expect((await read(data.file)).includes(image)).toBe(true);
  const { text } = (await runSkill(documentRead, { document: data.file })).data;
  expect(text).toMatch(/^# 三季度回顾\n\n#+ 风险\n\n.*重点.*延期 in Łódź/);
  expect(text).toMatch(/第一项\s+(- )?\\<b>raw/);
  expect(text).toContain('| 方案 | 月费 |\n| - | - |\n| 专业版 | 1,299 |');
});

test('the reply names characters that a PDF cannot show', async () => {
  const { message } = await runSkill(skill, { title: 'Week', summary: 'Done ✅ 안녕', format: 'pdf' });
  expect(message).toMatch(/^Characters such as 안 녕 show as □/);
});

test.each([
  [3, false],
  [14, true],
])('a table of %i amounts lies on its side only if it must, and no amount wraps', async (columns, isLandscape) => {
  const summary = ['Sum', '-', '1,234,567.89'].map((cell) => `|${`${cell}|`.repeat(columns)}`).join('\n');
  const write = async (format: string) => {
    const { data, read } = await runSkill(skill, { title: 'Wide', summary, format });
    return read(data.file);
  };
  expect(strFromU8(unzipSync(await write('docx'))['word/document.xml']).includes('"landscape"')).toBe(isLandscape);
  const pdf = await write('pdf');
  expect(pdf.includes('/MediaBox [0 0 841')).toBe(isLandscape);
  const pieces = await withPdf({ bytes: pdf, name: 'a.pdf' }, async (it) => piecesOf(await it.getPage(1)));
  expect(
    pieces
      .map(({ text }) => text)
      .join(' ')
      .match(/1,234,567\.89/g),
  ).toHaveLength(columns);
});

test('no heading of a long PDF is left at the foot of a page', async () => {
  const sections = Array.from({ length: 60 }, (_, at) => ({
    heading: `Part ${at}`,
    text: 'Words. '.repeat(20 + at * 3),
  }));
  const { data, read } = await runSkill(skill, { title: 'Long', sections, format: 'pdf' });
  const heights = await withPdf({ bytes: await read(data.file), name: 'long.pdf' }, async (pdf) => {
    const pages = await Promise.all(Array.from({ length: pdf.numPages }, (_, at) => pdf.getPage(at + 1)));
    const items = (await Promise.all(pages.map((page) => page.getTextContent()))).flatMap(({ items }) => items);
    return items.filter(({ str }) => str.startsWith('Part')).map(({ transform }) => transform[5]);
  });
  expect(heights).toHaveLength(60);
  expect(Math.min(...heights), 'points from the foot, of which the margin is 54').toBeGreaterThan(120);
});
