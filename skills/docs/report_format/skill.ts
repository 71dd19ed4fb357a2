import { defineSkill, file, z } from 'skillhand/skill';
import { MAX_CELLS, MAX_IMAGES_MB } from './limits.ts';
import { reportInput } from './report.ts';

const FORMAT = String.raw`(?=(?:[^:：\n]*?(?<format>markdown|html|pdf|docx))?)`;

export default defineSkill({
  version: '1.0.0',
  display_name: 'Format a report',
  description:
    'Lays out Markdown, tables and charts as one report file: a self-contained HTML page, a PDF, Word or Markdown.',
  not_for: 'Writing or summarising the content, or drawing charts (data.data_chart).',
  keywords: [
    'report',
    'format',
    'html',
    'markdown',
    'document',
    'write-up',
    'as pdf',
    'as word',
    '报告',
    '排版',
    '生成报告',
    '格式化',
  ],
  patterns: [
    String.raw`${FORMAT}\b(?:(?:make|write|create) an? )?(?:markdown |html )?report (?:titled|called|named) ["“]?(?<title>[^"”:\n]+?)["”]?(?: (?:as|in) (?:markdown|html|pdf|docx))?(?: (?:from|with) (?:these|this)(?: (?:charts?|images?|pictures?|screenshots?))?)?(?:\s*[:\n]\s*(?<summary>\S[\s\S]*))?$`,
    String.raw`${FORMAT}(?:生成|做|写)?(?:一[份个])?(?:标题|名)[为叫是]\s*[“"《]?(?<title>[^”"》\n]+?)[”"》]?\s*的[^:：\n]{0,12}报告(?:\s*[:：\n]\s*(?<summary>\S[\s\S]*))?`,
  ],
  examples: [
    'put these results in an HTML report',
    'make a report titled "Q3 review" with these charts',
    'turn this write-up into a PDF report',
    '把这些结果排版成一份报告',
    '生成标题为“三季度回顾”的 markdown 报告',
  ],
  runbook:
    "Pass earlier results by reference: a list of objects as a section's rows, charts as its images. Write the title and headings in the content's language. HTML is shown as text.",
  limits: `${MAX_CELLS.toLocaleString('en')} cells a table and ${MAX_IMAGES_MB} MB of images. A PDF holds Latin, Cyrillic, Greek, Chinese and Japanese text, and no emoji.`,
  input: reportInput,
  output: z.object({
    file: file('The report.'),
    title: z.string().describe("In the report's language."),
    damaged_images: z.array(z.string()).describe('The names of images that were left out.'),
    empty_sections: z.array(z.string()).describe('The headings of sections that were left out for having no content.'),
  }),
  aliases: { title: ['name'], summary: ['text', 'content'], format: ['output_format'] },
  effect: 'none',
  timeout_ms: 120_000,
  memory_mb: 1536,
  max_files: 1,
  packages: ['marked', 'sharp', 'pdfmake', 'docx', '@expo-google-fonts/noto-sans-sc'],
  warm: () => import('./write-report.ts'),
  run: async (input, call) => (await import('./write-report.ts')).writeReport(input, call),
});
