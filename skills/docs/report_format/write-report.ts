import type { Call, Done, FileRef } from 'skillhand/skill';
import { assemble } from './assemble.ts';
import type { Report } from './blocks.ts';
import { toHtml } from './html.ts';
import { toMarkdown } from './markdown.ts';
import type { ReportInput } from './report.ts';
import { DAMAGED_IMAGE } from './wording.ts';

interface Written {
  file: FileRef;
  title: string;
  empty_sections: string[];
  damaged_images: string[];
}

const WRITERS: Record<ReportInput['format'], (report: Report) => string | Promise<Buffer>> = {
  html: toHtml,
  markdown: toMarkdown,
  pdf: async (report) => (await import('./pdf.ts')).toPdf(report),
  docx: async (report) => (await import('./word.ts')).toWord(report),
};

export async function writeReport(input: ReportInput, call: Call): Promise<Done<Written>> {
  const { format } = input;
  const { report, empty, damaged } = await assemble(input, call);
  const name = `${fileStem(report.title)}.${format === 'markdown' ? 'md' : format}`;
  const file = await call.write(name, await WRITERS[format](report));
  const lacking = format === 'pdf' ? (await import('./pdf-fonts.ts')).unprintable(allText(report)) : [];
  const sentences = [
    damaged.length > 0 && `${DAMAGED_IMAGE}${damaged.join(', ')}.`,
    lacking.length > 0 &&
      `Characters such as ${lacking.slice(0, 5).join(' ')} show as □ in a PDF. Use html or docx for them.`,
    `Wrote the report ${name}.`,
    empty.length > 0 && `Left out for having no content: ${empty.join(', ')}.`,
  ];
  const data = { file, title: report.title, empty_sections: empty, damaged_images: damaged };
  return { message: sentences.filter(Boolean).join(' '), data };
}

function allText(report: Report): string {
  return JSON.stringify(report, (key, value: unknown) => (key === 'image' ? undefined : value));
}

function fileStem(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['report'];
  return [...words.join('-')].slice(0, 48).join('').replace(/-$/, '');
}
