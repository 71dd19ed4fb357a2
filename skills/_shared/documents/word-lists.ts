/** The converter starts every list at 1. So each item is marked with Word's own number, which the HTML then takes. */
import { DomUtils, parseDocument } from 'htmlparser2';

type Node = ReturnType<typeof DomUtils.findAll>[number];

const PROPERTIES = /<w:pPr>((?:(?!<\/?w:pPr>).){0,5000})(?:<w:pPr>.{0,5000}?<\/w:pPrChange>)?<\/w:pPr>(?!<\/w:p>)/gs;
const MARKED_ITEM = /(<ol>|<\/li>)<li>(?=<a id="item-(\d+)(-anew)?">)/g;

export function withItemNumbers(body: string, numbering = '', styles = ''): string {
  if (!numbering) return body;
  const byId = (xml: string, tag: string, id: string): Map<string | undefined, Node> =>
    new Map(
      DomUtils.getElementsByTagName(tag, parseDocument(xml, { xmlMode: true })).map((it) => [it.attribs[id], it]),
    );
  const lists = byId(numbering, 'w:num', 'w:numId');
  const kinds = byId(numbering, 'w:abstractNum', 'w:abstractNumId');
  const styled = byId(styles, 'w:style', 'w:styleId');
  // Lists of one kind count on from each other, but for the first item of one that is told to start again.
  const counts = new Map<Node | undefined, number[]>();
  const begun = new Set<Node | undefined>([undefined]);

  return body.replace(PROPERTIES, (whole, properties: string) => {
    const own = (tag: string): string | undefined => properties.split(`<${tag} w:val="`)[1]?.split('"')[0];
    const setting = (tag: string): string | undefined => own(tag) ?? valueIn(styled.get(own('w:pStyle')), tag);
    const [list, level] = [lists.get(setting('w:numId') ?? ''), Math.min(8, Number(setting('w:ilvl')) || 0)];
    if (!list) return whole;
    const atLevel = (tag: string, parent?: Node): Node | undefined =>
      DomUtils.findOne(
        ({ name, attribs }) => name === tag && attribs['w:ilvl'] === `${level}`,
        parent?.children ?? [],
      ) ?? undefined;
    const kind = kinds.get(valueIn(list, 'w:abstractNumId'));
    const [format, override] = [atLevel('w:lvl', kind), atLevel('w:lvlOverride', list)];
    const restart = begun.has(override) ? undefined : valueIn(override, 'w:startOverride');
    begun.add(override);
    const count = counts.get(kind)?.slice(0, level + 1) ?? [];
    const next = restart === undefined && count[level] !== undefined ? count[level] + 1 : undefined;
    count[level] = next ?? Number(restart ?? valueIn(format, 'w:start') ?? 1);
    counts.set(kind, count);
    if (!format || valueIn(format, 'w:numFmt') === 'bullet') return whole;
    return `${whole}<w:bookmarkStart w:name="item-${count[level]}${next === undefined ? '-anew' : ''}"/>`;
  });
}

export function withListStarts(html: string): string {
  return html.replace(MARKED_ITEM, (whole, before, start, isAnew) => {
    if (before === '<ol>') return `<ol start="${start}"><li>`;
    return isAnew ? `</li></ol><ol start="${start}"><li>` : whole;
  });
}

function valueIn(parent: Node | undefined, tag: string): string | undefined {
  return DomUtils.getElementsByTagName(tag, parent?.children ?? [], true, 1)[0]?.attribs['w:val'];
}
