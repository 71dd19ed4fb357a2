import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { marked } from 'marked';
import { attach, attachFile, runSkill } from 'skillhand/testing';
import { describe, expect, it } from 'vitest';
import { toMarkdown } from '../../../skills/docs/report_format/markdown.ts';
import skill from '../../../skills/docs/report_format/skill.ts';

async function page(input: Record<string, unknown>) {
  const { data, read } = await runSkill(skill, { title: 'Week', ...input });
  const source = String(await read(data.file));
  return input.format === 'markdown' ? marked.parse(source, { async: false }) : source;
}

describe.each(['html', 'markdown'])('report_format as %s', (format) => {
  it('holds text, lists, tables and images in one file', async () => {
    const rows = [{ order_id: 123456, total: 1234.567 }, { note: 'a|b' }];
    const images = [attachFile('samples/screenshot-deploy.png')];
    const html = await page({ format, sections: [{ heading: 'All', text: 'One\n\nTwo', items: ['x'], rows, images }] });
    for (const part of ['<h2>All', '<p>Two</p>', '<li>x', '>Order id<', '>123456<', '>1,234.57<', '>a|b<']) {
      expect(html).toContain(part);
    }
    expect(html).toContain('src="data:image/png;base64,iVBOR');
  });

  it('formats Markdown, and keeps raw HTML and script links as text', async () => {
    const summary = `# Week\n## Risks\n**重点：**延期, *soon*, 3~5 or 6~7, \`a|b\`, [plan](https://example.com/p?a=1)\n
3. one\n   - deep\n\n| Plan | Fee |\n|---|--:|\n| **Pro** | 5 |\n\n<script>alert(1)</script>\n\n[x](javascript:go())`;
    const html = (await page({ format, summary })).replace(/\n|<\/?p>/g, '');
    expect(html).toContain('<h2>Risks</h2>');
    expect(html.match(/<h\d>Week/g)).toHaveLength(1);
    expect(html).toContain('<em>soon</em>, 3~5 or 6~7, <code>a|b</code>, <a href="https://example.com/p?a=1">plan</a>');
    expect(html).toContain('<ol start="3"><li>one<ul><li>deep</li></ul></li></ol>');
    expect(html).toMatch(/<td[^>]*><strong>Pro<\/strong><\/td>/);
    expect(html).toContain('&lt;script&gt;alert(1)&lt;/script&gt;[x](javascript:go())');
    if (format === 'html') expect(html).toContain('<strong>重点：</strong>延期');
  });

  it('shows markup in any field as text', async () => {
    const text = '"><x-tag>[link](a)';
    const images = [attach(text, '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')];
    const sections = [{ heading: text, text, items: [text], rows: [{ [text]: text }], images }];
    const figures = [{ label: text, value: text }];
    const html = await page({ format, title: text, subtitle: text, figures, sections });
    expect(html).toContain('&lt;x-tag&gt;[link](a)');
    expect(html).not.toMatch(/<x-tag|<a /);
  });
});

describe('report_format', () => {
  it('leaves out what skipped steps gave it, and says which', async () => {
    const empty = { heading: 'Commits', text: [null], items: null, rows: [], images: [null] };
    const input = {
      title: '周报 / 1',
      subtitle: null,
      sections: [null, empty, { heading: 'Notes', items: [null, 'a'] }],
    };
    const { message, data, read } = await runSkill(skill, input);
    expect(data).toMatchObject({ file: { name: '周报-1.html' }, empty_sections: ['Commits'] });
    expect(message).toContain('Commits');
    expect(String(await read(data.file))).not.toMatch(/Commits|null/);
  });

  it('leaves out a damaged image, and says so first in the reply and in the report', async () => {
    const whole = attachFile('samples/screenshot-deploy.png');
    const cut = attach('cut.png', readFileSync('samples/screenshot-deploy.png').subarray(0, 3000));
    const images = [cut, whole, attach('words.png', 'words')];
    const { message, data, read } = await runSkill(skill, { title: 'Week', summary: 'All is well.', images });
    const html = String(await read(data.file));
    expect(message).toMatch(/^Left out, as it is damaged.*cut.png, words.png\./);
    expect(html).toMatch(/cut.png, words.png.*All is well/s);
    expect(html.match(/<img /g)).toHaveLength(1);
  });

  it.each([
    ['联调卡住了，等待 API 文档', /lang="zh".*<h1>周报<.*2027年1月1日.*<h2>进展<.*>是</s],
    ['Stuck on the 联调 step, waiting for docs', /lang="en".*<h1>Week<.*1 January 2027.*<h2>News<.*>Yes</s],
  ])('follows the language of "%s"', async (text, expected) => {
    const sections = [{ heading: 'News', text, rows: [{ late: true }] }];
    const translations = { zh: { Week: '周报', News: '进展' } };
    expect(await page({ date: '2027-01-01', sections, translations })).toMatch(expected);
  });

  it('shows the chosen columns in their order', async () => {
    const html = await page({ format: 'markdown', sections: [{ rows: [{ a: 1, b: 2, c: 3 }], columns: ['c', 'a'] }] });
    expect(html.match(/(?<=>)\w+(?=<\/t[hd]>)/g)).toEqual(['C', 'A', '3', '1']);
  });

  it('lets no plain text become Markdown structure', () => {
    const texts = fc.string({ unit: fc.constantFrom(...'ab1 \n#*_-+=`~|<>[]().:\\!&;'), maxLength: 30 });
    const property = fc.property(texts, (text) => {
      const blocks = [{ kind: 'paragraph' as const, spans: [{ text }] }];
      const report = { title: 'T', subtitle: '', language: 'en', caveats: [], figures: [], blocks };
      const html = marked.parse(toMarkdown(report), { async: false });
      expect(html.replace('<h1>T</h1>', '').replace(/<\/?p>|<br>/g, '')).not.toContain('<');
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it.each([
    ['columns that the rows lack', { sections: [{ rows: [{ a: 1 }], columns: ['b'] }] }, 400],
    ['too many images', { images: [{ ...attach('a.png', ''), size: 2 ** 30 }] }, 413],
  ])('refuses %s', async (_title, input, code) => {
    expect((await runSkill(skill, { title: 'Week', ...input })).code).toBe(code);
  });
});
