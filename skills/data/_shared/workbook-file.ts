import { type RowInfo, read, type WorkBook } from '@e965/xlsx';
import { unzipSync, zipSync } from 'fflate';
import { SkillError } from 'skillhand/skill';
import { MAX_XLSX_EXPANDED_MB } from './options.ts';
import { refuseOver } from './source.ts';

const PART = /\.(xml|rels|bin)$/i;
/** The reader drops the formatted runs that follow plain text in a cell, and rounds a long ID to a float. */
const MENDS: [RegExp, string][] = [
  [/(<(\w+:)?(?:si|is)>\s*)(<\2t\b[^>]*>[^<]*<\/\2t>)(?=\s*<\2r>)/g, '$1<$2r>$3</$2r>'],
  [/(<(?:\w+:)?c(?: [rs]="\w+")*)(?: t="n")?((?: s="\d+")?><(?:\w+:)?v>\d{16,}<)/g, '$1 t="str"$2'],
];

export function openWorkbook(bytes: Buffer, name: string): WorkBook {
  const isZip = bytes.toString('latin1', 0, 2) === 'PK';
  try {
    const parts = isZip ? unpack(bytes, name) : undefined;
    const ods = parts?.['content.xml'];
    // Hidden rows come with the styles. In ODS only a million empty rows would.
    const options = { dense: true, raw: true, cellNF: true, cellHTML: false, cellStyles: !ods };
    const book = read(parts ? Buffer.from(zipSync(parts, { level: 0 }).buffer) : bytes, options);
    return ods ? withHidden(book, Buffer.from(ods).toString()) : book;
  } catch (error) {
    if (error instanceof SkillError) throw error;
    const problem = isZip ? 'is damaged or is not an XLSX workbook' : 'has a password, is damaged or is no workbook';
    throw new SkillError(isZip ? 422 : 415, `${name} ${problem}. Save it as plain XLSX or CSV.`, { cause: error });
  }
}

/** Inflates nothing past the limit. fflate keeps to the declared sizes, which the reader would not. */
function unpack(bytes: Buffer, name: string): Record<string, Uint8Array> {
  let expanded = 0;
  const filter = (part: { name: string; originalSize: number }): boolean => {
    if (PART.test(part.name)) expanded += part.originalSize;
    return PART.test(part.name) && expanded <= MAX_XLSX_EXPANDED_MB * 1e6;
  };
  const parts = unzipSync(bytes, { filter });
  refuseOver(MAX_XLSX_EXPANDED_MB, expanded, `Unzipped, ${name}`);
  for (const [path, part] of Object.entries(parts).filter(([path]) => /^xl\/.*\.xml$/i.test(path))) {
    const xml = MENDS.reduce((text, [from, to]) => text.replace(from, to), Buffer.from(part).toString('latin1'));
    parts[path] = Buffer.from(xml, 'latin1');
  }
  return parts;
}

/** The reader does not say which of an ODS file's sheets and rows are hidden. */
function withHidden(book: WorkBook, content: string): WorkBook {
  const [styles = '', ...tables] = content.split('<table:table ');
  const unseen = styles.split('<style:style ').filter((style) => style.includes('table:display="false"'));
  const Sheets = book.SheetNames.map((name, at) => {
    const [xml = '', sheet = {}, rows = []] = [tables[at], book.Sheets[name], [] as RowInfo[]];
    let level = 0;
    for (const [tag] of xml.matchAll(/<\/?table:table-row-group|<table:table-row(?:>| [^<>]*)/g)) {
      const room = (sheet['!data']?.length ?? 0) - rows.length;
      const times = tag.endsWith('-group') ? 0 : Math.min(Number(/repeated="(\d+)/.exec(tag)?.[1] ?? 1), room);
      if (tag.endsWith('-group')) level += tag.startsWith('</') ? -1 : 1;
      for (let row = 0; row < times; row++) rows.push({ hidden: /visibility="(collapse|filter)/.test(tag), level });
    }
    sheet['!rows'] = rows;
    return {
      Hidden: unseen.some((style) => style.includes(`style:${/^[^>]*style-(name="[^"]+")/.exec(xml)?.[1]}`)) ? 1 : 0,
    } as const;
  });
  return { ...book, Workbook: { ...book.Workbook, Sheets } };
}
