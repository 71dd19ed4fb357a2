import { posix } from 'node:path';
import { DomUtils, parseDocument } from 'htmlparser2';
import { inScript } from '../scripts.ts';
import { element, htmlToMarkdown, tableOf } from './html.ts';
import { damaged, xmlParts } from './office-file.ts';
import { type PageRange, pageNumbers } from './page-range.ts';
import type { Reading } from './read-document.ts';

type Node = ReturnType<typeof DomUtils.findAll>[number];

/** One XML file of the deck, and the files that it refers to. */
interface DeckPart {
  root: Node;
  links: { id?: string; kind: string; open(): DeckPart }[];
}

/** Placeholders that repeat on every slide. */
const FURNITURE = /^(sldNum|ftr|hdr|dt|sldImg)$/;

export async function readSlides(bytes: Buffer, name: string, range: PageRange): Promise<Reading> {
  const files = await xmlParts(bytes, name);
  const parse = (path: string): Node | undefined =>
    parseDocument(String(files[path] ?? ''), { xmlMode: true }).children.find(DomUtils.isTag);

  function open(path: string): DeckPart {
    const root = parse(path);
    if (!root) throw damaged(name);
    const { dir, base } = posix.parse(path);
    const links = all('Relationship', parse(`${dir}/_rels/${base}.rels`)).map(({ attribs }) => ({
      id: attribs.Id,
      kind: posix.basename(attribs.Type ?? ''),
      open: () => open(posix.resolve('/', dir, attribs.Target ?? '').slice(1)),
    }));
    return { root, links };
  }

  const deck = open('ppt/presentation.xml');
  const slides = all('p:sldId', deck.root);
  const parts = (slides.length > 0 ? pageNumbers(name, slides.length, range) : []).map((number) => {
    const slide = linked(deck, slides[number - 1]?.attribs['r:id']);
    if (!slide) throw damaged(name);
    return { place: `slide ${number}`, markdown: htmlToMarkdown(slideHtml(slide, number), name) };
  });
  return { parts, notes: [] };
}

function slideHtml(slide: DeckPart, number: number): string {
  const shapes = shapesOf(slide);
  const title = shapes.find((shape) => /title$/i.test(roleOf(shape) ?? '') && roleOf(shape) !== 'subTitle');
  const label = `Slide ${number}${slide.root.attribs.show === '0' ? ' (hidden)' : ''}`;
  const heading = [label, title && textOf(title)].filter(Boolean).join(': ');
  const body = shapes.filter((shape) => shape !== title).map((shape) => shapeHtml(shape, slide));
  const notes = slide.links.filter(({ kind }) => kind === 'notesSlide').flatMap((link) => shapesOf(link.open()));
  const said = notes.map(textOf).join(' ').trim();
  return (
    element('h2', heading) + body.join('') + (said && `<blockquote>${element('p', `Notes: ${said}`)}</blockquote>`)
  );
}

function shapesOf({ root }: DeckPart): Node[] {
  // A fallback repeats its neighbour for older programs.
  for (const fallback of all('mc:Fallback', root)) DomUtils.removeElement(fallback);
  const shapes = DomUtils.findAll(({ name }) => name === 'p:sp' || name === 'p:graphicFrame', root.children);
  return shapes.filter((shape) => !FURNITURE.test(roleOf(shape) ?? ''));
}

function shapeHtml(shape: Node, slide: DeckPart): string {
  const rows = all('a:tr', shape);
  if (rows.length > 0) return tableOf(rows.map((row) => all('a:tc', row).map(textOf)));
  const chart = linked(slide, all('c:chart', shape)[0]?.attribs['r:id']);
  if (chart) return chartHtml(chart.root);
  const diagram = linked(slide, all('dgm:relIds', shape)[0]?.attribs['r:dm']);

  const hasBullets = diagram !== undefined || roleOf(shape) === 'body';
  let html = '';
  let depth = 0;
  for (const paragraph of all('a:p', diagram?.root ?? shape).filter(textOf)) {
    const has = (tag: string): boolean => all(tag, paragraph).length > 0;
    const isItem = has('a:buChar') || has('a:buAutoNum') || (hasBullets && !has('a:buNone'));
    const level = isItem ? Math.min(depth, Number(all('a:pPr', paragraph)[0]?.attribs.lvl) || 0) + 1 : 0;
    html += level > depth ? '<ul>' : '</ul>'.repeat(depth - level);
    html += isItem ? `<li>${element('span', textOf(paragraph))}` : element('p', textOf(paragraph));
    depth = level;
  }
  return html + '</ul>'.repeat(depth);
}

/** A chart keeps a copy of the figures that it shows. */
function chartHtml(chart: Node): string {
  function points(series: Node | undefined, ...tags: string[]): Map<string | undefined, string> {
    const cache = tags.flatMap((tag) => all(tag, series))[0];
    const format = DomUtils.textContent(all('c:formatCode', cache));
    const shown = (point: Node): string =>
      figure(DomUtils.textContent(point).trim(), point.attribs.formatCode ?? format, isFrom1904);
    return new Map(all('c:pt', cache).map((point) => [point.attribs.idx, shown(point)]));
  }
  const isFrom1904 = all('c:date1904', chart).some(({ attribs }) => !/0|false/.test(attribs.val ?? ''));
  const series = all('c:ser', chart);
  const names = series.map((one) => DomUtils.textContent(all('c:v', all('c:tx', one)[0])));
  const values = series.map((one) => points(one, 'c:val', 'c:yVal'));
  const labels = points(series[0], 'c:cat', 'c:xVal');
  const rows = [...(values[0]?.keys() ?? [])].map((at) => [labels, ...values].map((column) => column.get(at) ?? ''));
  return element('p', textOf(chart)) + tableOf([['', ...names], ...rows]);
}

/** A chart stores a date as a count of days, and a percentage as a fraction. */
function figure(stored: string, format: string, isFrom1904: boolean): string {
  const codes = format.replace(/"[^"]*"|[\\_*].|\[[^\]]*\]|general/gi, '');
  const value = Number.parseFloat(stored);
  if (Number.isNaN(value)) return stored;
  if (codes.includes('%')) return `${Number((value * 100).toPrecision(15))}%`;
  if (!/[ymdhs]/i.test(codes)) return stored;
  const moment = new Date(Date.UTC(1899, 11, isFrom1904 ? 1492 : 30, 0, 0, Math.round(value * 86_400))).toJSON();
  const parts = [value >= 1 ? moment?.slice(0, 10) : '', /[hs]/i.test(codes) ? moment?.slice(11, 19) : ''];
  return parts.join(' ').trim() || stored;
}

/** The kind of placeholder that a shape fills, if any. */
function roleOf(shape: Node): string | undefined {
  const [placeholder] = all('p:ph', shape);
  return placeholder && (placeholder.attribs.type ?? 'body');
}

function textOf(node: Node): string {
  const pieces = DomUtils.findAll(({ name }) => /^a:(t|br|p)$/.test(name), node.children);
  const text = pieces.map((piece) => {
    if (piece.name !== 'a:t') return ' ';
    const rise = Number.parseInt(DomUtils.prevElementSibling(piece)?.attribs.baseline ?? '', 10);
    return rise ? inScript(DomUtils.textContent(piece), rise > 0 ? 'sup' : 'sub') : DomUtils.textContent(piece);
  });
  return text.join('').trim();
}

function linked({ links }: DeckPart, id: string | undefined): DeckPart | undefined {
  return id === undefined ? undefined : links.find((link) => link.id === id)?.open();
}

function all(tag: string, parent: Node | undefined): Node[] {
  return DomUtils.getElementsByTagName(tag, parent?.children ?? []);
}
