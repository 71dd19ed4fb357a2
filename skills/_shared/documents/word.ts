import { zipSync } from 'fflate';
import mammoth from 'mammoth';
import { counted } from '../wording.ts';
import { htmlToMarkdown } from './html.ts';
import { damaged, xmlParts } from './office-file.ts';
import type { Reading } from './read-document.ts';

const STYLES = ["p[style-name='Title'] => h1:fresh", "p[style-name='Quote'] => blockquote > p:fresh"];

export async function readWord(bytes: Buffer, name: string): Promise<Reading> {
  // The converter inflates whatever it is given, so it gets only the parts that have been measured.
  const buffer = Buffer.from(zipSync(await xmlParts(bytes, name), { level: 0 }));
  let pictures = 0;
  const convertImage = mammoth.images.imgElement(async () => ({ src: String(++pictures) }));
  const { value } = await mammoth.convertToHtml({ buffer }, { styleMap: STYLES, convertImage }).catch((cause) => {
    throw damaged(name, cause);
  });
  const notes =
    pictures > 0 ? [`${counted(pictures, 'picture')} in it ${pictures > 1 ? 'were' : 'was'} not read.`] : [];
  return { parts: [{ markdown: htmlToMarkdown(value, name) }], notes };
}
