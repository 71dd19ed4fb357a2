import { type Call, type FileRef, SkillError } from 'skillhand/skill';
import { MAX_DOCUMENT_MB, MAX_MARKUP_MB } from './limits.ts';

export interface Part {
  /** Such as `page 3` or `slide 2`, where the format has such places. */
  place?: string;
  markdown: string;
}

export interface Reading {
  parts: Part[];
  /** Sentences for the reply, on what was read by OCR or could not be read. */
  notes: string[];
}

export interface ReadOptions {
  /** Of a text file or a page of HTML. Default: detected. */
  encoding?: string;
  /** Of a PDF's pages or a deck's slides, from 1. */
  first?: number;
  last?: number;
}

/** A Word, PowerPoint, PDF, HTML or text file as Markdown. Throws a `SkillError` if it holds no text. */
export async function readDocument(
  file: FileRef,
  call: Call,
  options: ReadOptions = {},
): Promise<Reading & { markdown: string }> {
  checkSize(file, MAX_DOCUMENT_MB);
  const reading = await readerResult(file, await call.read(file), call, options);
  const parts = reading.parts.filter(({ markdown }) => markdown !== '');
  if (parts.length === 0) throw new SkillError(422, [`${file.name} holds no text.`, ...reading.notes].join(' '));
  return { markdown: parts.map(({ markdown }) => markdown).join('\n\n'), parts, notes: reading.notes };
}

/** Each reader loads only when it is needed. */
async function readerResult(file: FileRef, bytes: Buffer, call: Call, options: ReadOptions): Promise<Reading> {
  const { name } = file;
  if (/\.pdf$/i.test(name)) return (await import('./pdf.ts')).readPdf(bytes, name, call, options);
  if (/\.pptx$/i.test(name)) return (await import('./slides.ts')).readSlides(bytes, name, options);
  const notes = (options.first ?? options.last) ? [`${name} has no fixed pages, so all of it was read.`] : [];
  if (/\.docx$/i.test(name)) {
    const word = await (await import('./word.ts')).readWord(bytes, name);
    return { ...word, notes: [...notes, ...word.notes] };
  }
  checkSize(file, MAX_MARKUP_MB);
  const text = await call.readText(bytes, { name, encoding: options.encoding });
  const markdown = /\.html?$/i.test(name) ? (await import('./html.ts')).htmlToMarkdown(text, name) : text.trim();
  return { parts: [{ markdown }], notes };
}

function checkSize({ name, size }: FileRef, limitMb: number): void {
  if (size > limitMb * 2 ** 20) {
    throw new SkillError(413, `${name} is over the limit of ${limitMb} MB. Split it into parts.`);
  }
}
