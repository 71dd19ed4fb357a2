import { type Call, type FileRef, SkillError } from 'skillhand/skill';
import type { Passage } from '../_shared/documents.ts';
import { splitByHeadings } from '../_shared/passages.ts';

export const MAX_TEXT_MB = 5;

interface Contents {
  passages: Passage[];
  /** Sentences on what was read by OCR, or could not be read. */
  notes: string[];
}

export async function passagesOfFile(file: FileRef, call: Call, encoding: string | undefined): Promise<Contents> {
  const { readDocument } = await import('../../_shared/documents/read-document.ts');
  const { markdown, parts, notes } = await readDocument(file, call, { encoding });
  checkSize(markdown);
  const passages = parts.flatMap((part) =>
    splitByHeadings(part.markdown).map(({ location, text }) => ({
      location: [part.place, location].filter(Boolean).join(' > '),
      text,
    })),
  );
  return { passages, notes };
}

export function passagesOfText(text: string): Contents {
  checkSize(text);
  return { passages: splitByHeadings(text), notes: [] };
}

function checkSize(text: string): void {
  if (Buffer.byteLength(text) > MAX_TEXT_MB * 2 ** 20) {
    throw new SkillError(413, `A document may have ${MAX_TEXT_MB} MB of text. Add it in parts.`);
  }
}
