import { zipSync } from 'fflate';
import mammoth from 'mammoth';
import { counted } from 'skillhand/skill';
import { htmlToMarkdown } from './html.ts';
import { damaged, xmlParts } from './office-file.ts';
import type { Reading } from './read-document.ts';
import { withItemNumbers, withListStarts } from './word-lists.ts';

const DROP_DOWN = /<w:ddList>(?:<w:(?:result|default|listEntry) [^<>]*>)*<\/w:ddList>(?:<[^<>]*>){0,5}?<\/w:fldChar>/g;
const STYLES = ["p[style-name='Title'] => h1:fresh", "p[style-name='Quote'] => blockquote > p:fresh"];
const VANISH = /<w:vanish(?: w:val="(?:1|true|on)")? ?\/>/g;
const HIDDEN = "span[hidden='hidden']";

/** The converter does not know hidden text, but can be told what to make of a style, or of a highlight in its place. */
function hiddenStyles(styles = ''): string[] {
  const hidden = styles.split('<w:style ').filter((style) => style.search(VANISH) >= 0);
  const ids = hidden.flatMap((style) => /^[^>]*w:styleId="([a-z]\w*)"/i.exec(style)?.[1] ?? []);
  return ["highlight[color='hidden']", ...ids.flatMap((id) => [`r.${id}`, `p.${id}`])].map(
    (it) => `${it} => ${HIDDEN}`,
  );
}

/** The converter drops the text of simple fields, such as merged names and cross-references, and the choice in a list. */
function withFieldValues(xml: string): string {
  return xml.replace(/<\/?w:fldSimple\b[^<>]*>/g, '').replace(DROP_DOWN, (field: string) => {
    const choices = [...field.matchAll(/<w:listEntry w:val="([^"]*)"/g)];
    return `${field}<w:t>${choices[Number(/<w:result w:val="(\d+)/.exec(field)?.[1] ?? 0)]?.[1] ?? ''}</w:t>`;
  });
}

export async function readWord(bytes: Buffer, name: string): Promise<Reading> {
  // The converter inflates whatever it is given, so it gets only the parts that have been measured.
  const parts = await xmlParts(bytes, name);
  const [numbering, styles] = ['numbering', 'styles'].map((part) => parts[`word/${part}.xml`]?.toString('latin1'));
  const mended = Object.entries(parts).map(([path, part]) => {
    const xml = withFieldValues(part.toString('latin1')).replace(VANISH, '<w:highlight w:val="hidden"/>');
    return [
      path,
      Buffer.from(/^word\/document\d*\.xml$/.test(path) ? withItemNumbers(xml, numbering, styles) : xml, 'latin1'),
    ];
  });
  const styleMap = [...hiddenStyles(styles), ...STYLES];
  const buffer = Buffer.from(zipSync(Object.fromEntries(mended), { level: 0 }));
  let pictures = 0;
  const convertImage = mammoth.images.imgElement(async () => ({ src: String(++pictures) }));
  const { value } = await mammoth.convertToHtml({ buffer }, { styleMap, convertImage }).catch((cause) => {
    throw damaged(name, cause);
  });
  const notes =
    pictures > 0 ? [`${counted(pictures, 'picture')} in it ${pictures > 1 ? 'were' : 'was'} not read.`] : [];
  if (value.includes('<span hidden=')) notes.push('Its hidden text was left out.');
  return { parts: [{ markdown: htmlToMarkdown(withListStarts(value), name) }], notes };
}
