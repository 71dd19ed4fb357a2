import * as docx from 'docx';
import {
  type Block,
  columnShares,
  fitted,
  needsLandscape,
  type Report,
  type Span,
  type Table,
  tablePoints,
} from './blocks.ts';
import { COLOURS } from './style.ts';

type Part = docx.Paragraph | docx.Table;
type Numbering = docx.INumberingOptions['config'][number];

/** Between the margins of A4, in twentieths of a point. */
const WIDTH_TWIPS = { portrait: 9026, landscape: 13_958 };
const INDENT_TWIPS = 400;
/** XML cannot hold these, and Word would refuse the whole file. */
const CONTROLS = /[^\P{Cc}\n\t]|[\ufffe\uffff]|\p{Cs}/gu;
const LINE = { style: 'single', size: 4, color: COLOURS.line } as const;

export function toWord({ title, subtitle, language, caveats, figures, blocks }: Report): Promise<Buffer> {
  const lists: Numbering[] = [];
  const orientation = needsLandscape(blocks, WIDTH_TWIPS.portrait / 20) ? 'landscape' : 'portrait';
  const widthTwips = WIDTH_TWIPS[orientation];
  const tiles = [
    figures.map(({ label }) => [{ text: label }]),
    figures.map(({ value }) => [{ text: value, bold: true }]),
  ];
  const children = [
    paragraph([{ text: title }], { heading: 'Title' }),
    ...(subtitle ? [paragraph([{ text: subtitle }], { style: 'Subtitle' })] : []),
    ...caveats.map((text) => paragraph([{ text }], { shading: { fill: COLOURS.warning } })),
    ...(figures.length > 0
      ? tableParts({ kind: 'table', isNumeric: figures.map(() => false), rows: tiles }, widthTwips)
      : []),
    ...blocks.flatMap((block) => partsOf(block, 0, lists, widthTwips)),
  ];
  const heading = (size: number) => ({
    run: { size, bold: true, color: COLOURS.ink },
    paragraph: { keepNext: true, spacing: { before: 280, after: 120 } },
  });
  const font = { ascii: 'Calibri', hAnsi: 'Calibri', eastAsia: 'Microsoft YaHei' };
  // Latin words that are marked as Chinese are broken anywhere at the end of a line.
  const run = {
    font,
    size: 22,
    language: { value: /^(zh|ja)/.test(language) ? 'en' : language, eastAsia: language === 'ja' ? 'ja-JP' : 'zh-CN' },
  };
  const document = new docx.Document({
    title: title.replace(CONTROLS, ''),
    creator: 'Skillhand',
    styles: {
      default: {
        document: { run, paragraph: { spacing: { after: 120 } } },
        title: heading(48),
        heading1: heading(30),
        heading2: heading(25),
        heading3: heading(22),
      },
      paragraphStyles: [
        { id: 'Cell', name: 'Cell', run: { size: 19 } },
        { id: 'Subtitle', name: 'Subtitle', run: { size: 24, color: COLOURS.soft } },
      ],
    },
    numbering: { config: lists },
    sections: [{ properties: { page: { size: { orientation } } }, children }],
  });
  return docx.Packer.toBuffer(document);
}

/** Each list adds its own numbering to `lists`, so that it starts afresh. */
function partsOf(block: Block, depth: number, lists: Numbering[], widthTwips: number): Part[] {
  const indent = { left: depth * INDENT_TWIPS };
  switch (block.kind) {
    case 'heading':
      return [paragraph(block.spans, { style: `Heading${block.level - 1}` })];
    case 'paragraph':
      return [paragraph(block.spans, { indent })];
    case 'quote':
      return block.blocks.flatMap((inner) => partsOf(inner, depth + 1, lists, widthTwips));
    case 'code':
      return [paragraph([{ text: block.text, code: true }], { indent, shading: { fill: COLOURS.tint } })];
    case 'rule':
      return [paragraph([], { border: { bottom: LINE } })];
    case 'table':
      return tableParts(block, widthTwips);
    case 'image': {
      const { type, bytes: data } = block.image;
      const transformation = fitted(block.image, widthTwips / 15, 560);
      const altText = { name: block.image.name.replace(CONTROLS, '') };
      const image = new docx.ImageRun({ type: type === 'jpeg' ? 'jpg' : 'png', data, transformation, altText });
      return [new docx.Paragraph({ children: [image] })];
    }
    case 'list': {
      const { start } = block;
      const mark =
        start === undefined
          ? { format: 'bullet' as const, text: '•' }
          : { format: 'decimal' as const, text: '%1.', start };
      const style = { paragraph: { indent: { left: indent.left + INDENT_TWIPS, hanging: 300 } } };
      const reference = `list-${lists.length}`;
      lists.push({ reference, levels: [{ level: 0, ...mark, style }] });
      return block.items.flatMap((item) =>
        item.flatMap((inner, at) =>
          inner.kind === 'paragraph' && at === 0
            ? [paragraph(inner.spans, { numbering: { reference, level: 0 }, spacing: { after: 60 } })]
            : partsOf(inner, depth + 1, lists, widthTwips),
        ),
      );
    }
  }
}

function tableParts(table: Table, widthTwips: number): Part[] {
  const halfPoints = 2 * tablePoints(table, widthTwips / 20);
  const columnWidths = columnShares(table).map((share) => Math.floor(share * widthTwips));
  const rows = table.rows.map((row, line) => {
    const children = row.map((spans, column) => {
      const text = paragraph(
        spans,
        {
          style: 'Cell',
          alignment: table.isNumeric[column] ? 'right' : 'left',
          spacing: { after: 0 },
        },
        halfPoints,
      );
      const width = { size: columnWidths[column] ?? 0, type: 'dxa' } as const;
      return new docx.TableCell({ children: [text], width, shading: line === 0 ? { fill: COLOURS.tint } : undefined });
    });
    return new docx.TableRow({ children, tableHeader: line === 0 || undefined });
  });
  const borders = { top: LINE, bottom: LINE, left: LINE, right: LINE, insideHorizontal: LINE, insideVertical: LINE };
  const margins = { top: 60, bottom: 60, left: 100, right: 100 };
  const width = { size: widthTwips, type: 'dxa' } as const;
  // Word joins two tables that touch.
  return [new docx.Table({ rows, columnWidths, width, borders, margins, layout: 'fixed' }), paragraph([])];
}

function paragraph(spans: Span[], options: docx.IParagraphOptions = {}, size?: number): docx.Paragraph {
  const children = spans.flatMap(({ text, bold, italic, struck, code, href }): docx.ParagraphChild[] => {
    const look = {
      size,
      bold,
      italics: italic,
      strike: struck,
      font: code ? { ascii: 'Consolas', hAnsi: 'Consolas' } : undefined,
    };
    const lines = text.replace(CONTROLS, '').split('\n');
    const runs = lines.map(
      (line, at) => new docx.TextRun({ ...look, text: line, break: Math.min(at, 1), style: href && 'Hyperlink' }),
    );
    return href ? [new docx.ExternalHyperlink({ link: href.replace(CONTROLS, ''), children: runs })] : runs;
  });
  return new docx.Paragraph({ ...options, children });
}
