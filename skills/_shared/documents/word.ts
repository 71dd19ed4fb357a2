import { zipSync } from 'fflate';
import mammoth from 'mammoth';
import { counted } from '../wording.ts';
import { htmlToMarkdown } from './html.ts';
import { damaged, xmlParts } from './office-file.ts';
import type { Reading } from './read-document.ts';

const DROP_DOWN = /<w:ddList>(?:<w:(?:result|default|listEntry) [^<>]*>)*<\/w:ddList>(?:<[^<>]*>){0,5}?<\/w:fldChar>/g;
const STYLES = ["p[style-name='Title'] => h1:fresh", "p[style-name='Quote'] => blockquote > p:fresh"];

/** The converter drops the text of simple fields, such as merged names and cross-references, and the choice in a list. */
function withFieldValues(xml: string): string {
  return xml.replace(/<\/?w:fldSimple\b[^<>]*>/g, '').replace(DROP_DOWN, (field: string) => {
    const choices = [...field.matchAll(/<w:listEntry w:val="([^"]*)"/g)];
    return `${field}<w:t>${choices[Number(/<w:result w:val="(\d+)/.exec(field)?.[1] ?? 0)]?.[1] ?? ''}</w:t>`;
  });
}

export async function readWord(bytes: Buffer, name: string): Promise<Reading> {
  // The converter inflates whatever it is given, so it gets only the parts that have been measured.
  const parts = Object.entries(await xmlParts(bytes, name));
  const mended = parts.map(([path, xml]) => [path, Buffer.from(withFieldValues(xml.toString('latin1')), 'latin1')]);
  const buffer = Buffer.from(zipSync(Object.fromEntries(mended), { level: 0 }));
  let pictures = 0;
  const convertImage = mammoth.images.imgElement(async () => ({ src: String(++pictures) }));
  const { value } = await mammoth.convertToHtml({ buffer }, { styleMap: STYLES, convertImage }).catch((cause) => {
    throw damaged(name, cause);
  });
  const notes =
    pictures > 0 ? [`${counted(pictures, 'picture')} in it ${pictures > 1 ? 'were' : 'was'} not read.`] : [];
  return { parts: [{ markdown: htmlToMarkdown(value, name) }], notes };
}
