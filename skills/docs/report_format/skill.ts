import { defineSkill, file, z } from 'skillhand/skill';
import { assemble } from './assemble.ts';
import { toHtml } from './html.ts';
import { MAX_CELLS, MAX_IMAGES_MB } from './limits.ts';
import { toMarkdown } from './markdown.ts';
import { reportInput } from './report.ts';

const FORMAT = String.raw`(?=(?:[^:：\n]*?(?<format>markdown|html))?)`;

export default defineSkill({
  version: '1.0.0',
  display_name: 'Format a report',
  description: 'Lays out text, lists, tables and charts as one report file: a self-contained HTML page, or Markdown.',
  not_for: 'Writing or summarising the content, drawing charts (data.data_chart), or making PDF or Word files.',
  keywords: ['report', 'format', 'html', 'markdown', 'document', 'write-up', '报告', '排版', '生成报告', '格式化'],
  patterns: [
    String.raw`${FORMAT}\b(?:(?:make|write|create) an? )?(?:markdown |html )?report (?:titled|called|named) ["“]?(?<title>[^"”:\n]+?)["”]?(?: (?:as|in) (?:markdown|html))?(?: (?:from|with) (?:these|this)(?: (?:charts?|images?|pictures?|screenshots?))?)?(?:\s*[:\n]\s*(?<summary>\S[\s\S]*))?$`,
    String.raw`${FORMAT}(?:生成|做|写)?(?:一[份个])?(?:标题|名)[为叫是]\s*[“"《]?(?<title>[^”"》\n]+?)[”"》]?\s*的[^:：\n]{0,12}报告(?:\s*[:：\n]\s*(?<summary>\S[\s\S]*))?`,
  ],
  examples: [
    'put these results in an HTML report',
    'make a report titled "Q3 review" with these charts',
    '把这些结果排版成一份报告',
    '生成标题为“三季度回顾”的 markdown 报告',
  ],
  runbook:
    "Pass earlier results by reference: a list of objects as a section's rows, charts as its images. All text is shown as typed, so write no Markdown or HTML in it.",
  limits: `${MAX_CELLS.toLocaleString('en')} cells a table and ${MAX_IMAGES_MB} MB of images.`,
  input: reportInput,
  output: z.object({
    file: file('The report.'),
    empty_sections: z.array(z.string()).describe('The headings of sections that were left out for having no content.'),
  }),
  aliases: { title: ['name'], summary: ['text', 'content'], format: ['output_format'] },
  effect: 'none',
  max_files: 1,
  async run(input, call) {
    const { report, empty } = await assemble(input, call);
    const [extension, content] = input.format === 'html' ? ['html', toHtml(report)] : ['md', toMarkdown(report)];
    const written = await call.write(`${fileStem(input.title)}.${extension}`, content);
    const note = empty.length > 0 ? ` Left out for having no content: ${empty.join(', ')}.` : '';
    return { message: `Wrote the report ${written.name}.${note}`, data: { file: written, empty_sections: empty } };
  },
});

function fileStem(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['report'];
  return [...words.join('-')].slice(0, 48).join('').replace(/-$/, '');
}
