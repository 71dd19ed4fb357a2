import { createRequire } from 'node:module';
import {
  type Block,
  columnShares,
  dataUrl,
  fitted,
  needsLandscape,
  type Report,
  type Span,
  type Table,
  tablePoints,
} from './blocks.ts';
import { FONTS, inFonts } from './pdf-fonts.ts';
import { COLOURS } from './style.ts';

type Content = object;
/** What lies between the margins, in points. */
type Page = typeof PORTRAIT;

const MARGIN_POINTS = 54;
const HEADING_GAP_POINTS = 12;
/** Of A4. */
const PORTRAIT = { width: 595 - 2 * MARGIN_POINTS, height: 842 - 2 * MARGIN_POINTS };
const LANDSCAPE = { width: PORTRAIT.height, height: PORTRAIT.width };

const RULED = {
  hLineWidth: (line: number) => (line === 0 ? 0 : 0.5),
  hLineColor: () => COLOURS.line,
  vLineWidth: () => 0,
  paddingTop: () => 4,
  paddingBottom: () => 2,
};

/** The package's own types would bring a browser's globals into the whole project. */
const pdfmake: {
  setFonts(fonts: typeof FONTS): void;
  setUrlAccessPolicy(allows: (url: string) => boolean): void;
  setLocalAccessPolicy(allows: (path: string) => boolean): void;
  createPdf(definition: object): { getBuffer(): Promise<Buffer> };
} = createRequire(import.meta.url)('pdfmake');

pdfmake.setFonts(FONTS);
pdfmake.setUrlAccessPolicy(() => false);
pdfmake.setLocalAccessPolicy((path) => Object.values(FONTS).some((font) => Object.values(font).includes(path)));

export function toPdf({ title, subtitle, language, caveats, figures, blocks }: Report): Promise<Buffer> {
  const tiles = figures.map(({ label, value }) => [
    { ...words(label), fontSize: 8.5, color: COLOURS.soft },
    { ...words(value), fontSize: 17, bold: true },
  ]);
  const page = needsLandscape(blocks, PORTRAIT.width) ? LANDSCAPE : PORTRAIT;
  const content: Content[] = [
    { ...words(title), fontSize: 23, bold: true, lineHeight: 1 },
    { ...words(subtitle), fontSize: 11.5, color: COLOURS.soft, margin: [0, 4, 0, 14] },
    caveats.length > 0 ? shaded([caveats.map(words)], COLOURS.warning) : [],
    tiles.length > 0 ? shaded(tiles, COLOURS.tint) : [],
    ...blocks.map((block, at) => blockContent(block, at, blocks, page)),
  ];
  const document = pdfmake.createPdf({
    content,
    language,
    info: { title },
    pageSize: 'A4',
    pageOrientation: page === LANDSCAPE ? 'landscape' : 'portrait',
    pageMargins: MARGIN_POINTS,
    defaultStyle: { font: 'latin', fontSize: 10.5, lineHeight: 1.2, color: COLOURS.ink },
    footer: (page: number, pages: number) => ({
      text: `${page} / ${pages}`,
      alignment: 'center',
      fontSize: 8,
      color: COLOURS.soft,
      marginTop: 16,
    }),
  });
  return document.getBuffer();
}

/** A heading goes to the next page with its picture, and also if too little room is left for any text below it. */
function blockContent(block: Block, at: number, blocks: Block[], page: Page): Content {
  const next = blocks[at + 1];
  if (block.kind === 'heading' && next?.kind === 'image')
    return { stack: [contentOf(block, page), contentOf(next, page)], unbreakable: true };
  if (block.kind === 'heading')
    return [roomFor(0.12 * page.height), { ...contentOf(block, page), margin: undefined, marginBottom: 5 }];
  return block.kind === 'image' && blocks[at - 1]?.kind === 'heading' ? [] : contentOf(block, page);
}

/** The gap above a heading, which turns the page unless this much is left. `pageBreakBefore` lays out all again for each turn. */
function roomFor(points: number): Content {
  return { canvas: [{ type: 'polyline', points: [{ x: 0, y: points }] }], margin: [0, HEADING_GAP_POINTS, 0, -points] };
}

function contentOf(block: Block, page: Page): Content {
  switch (block.kind) {
    case 'heading':
      return {
        ...inline(block.spans),
        bold: true,
        fontSize: block.level === 2 ? 14 : 11.5,
        margin: [0, HEADING_GAP_POINTS, 0, 5],
      };
    case 'paragraph':
      return { ...inline(block.spans), marginBottom: 5 };
    case 'quote':
      return { stack: block.blocks.map((inner) => contentOf(inner, page)), color: COLOURS.soft, marginLeft: 16 };
    case 'code':
      return shaded([[{ ...words(block.text), fontSize: 9, preserveLeadingSpaces: true }]], COLOURS.tint);
    case 'rule':
      return {
        canvas: [{ type: 'line', x1: 0, y1: 0, x2: page.width, y2: 0, lineColor: COLOURS.line }],
        margin: [0, 6],
      };
    case 'image':
      return {
        image: dataUrl(block.image),
        ...fitted(block.image, page.width, 0.6 * page.height),
        marginBottom: 10,
      };
    case 'table':
      return tableContent(block, page);
    case 'list': {
      const items = block.items.map((item) => ({ stack: item.map((inner) => contentOf(inner, page)) }));
      return block.start === undefined ? { ul: items, markerColor: COLOURS.accent } : { ol: items, start: block.start };
    }
  }
}

function tableContent(table: Table, page: Page): Content {
  const body = table.rows.map((row, line) =>
    row.map((cell, column) => ({
      ...inline(cell),
      alignment: table.isNumeric[column] ? 'right' : undefined,
      ...(line === 0 && { bold: true, color: COLOURS.soft, fillColor: COLOURS.tint }),
    })),
  );
  const widths = columnShares(table).map((share) => `${100 * share}%`);
  const fontSize = tablePoints(table, page.width);
  return { table: { headerRows: 1, widths, body }, layout: RULED, fontSize, margin: [0, 3, 0, 10] };
}

function shaded(cells: Content[][], fillColor: string): Content {
  const row = cells.map((stack) => ({ stack, fillColor, margin: 8 }));
  return {
    table: { widths: cells.map(() => `${100 / cells.length}%`), body: [row] },
    layout: 'noBorders',
    marginBottom: 10,
  };
}

function words(text: string): Content {
  return inline([{ text }]);
}

function inline(spans: Span[]): Content {
  const text = spans.flatMap(({ text, bold, italic, struck, code, href }) =>
    inFonts(text).map((stretch) => ({
      ...stretch,
      ...(bold && { bold }),
      ...(italic && { italics: true }),
      ...(struck && { decoration: 'lineThrough' }),
      ...(code && { background: COLOURS.tint }),
      ...(href && { link: href, color: COLOURS.accent }),
    })),
  );
  return { text };
}
