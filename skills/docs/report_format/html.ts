import { type Block, dataUrl, type Report, type Span, type Table, textOf } from './blocks.ts';
import { STYLE } from './style.ts';

/** Should anything ever slip past the escaping, the page can still neither run nor fetch a thing. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };
/** Dates, hashes and amounts read badly when broken over lines. */
const UNBROKEN_CHARACTERS = 16;
const MARKS = { code: 'code', bold: 'strong', italic: 'em', struck: 'del' } as const;

export function toHtml({ title, subtitle, language, caveats, figures, blocks }: Report): string {
  const tiles = figures.map(({ label, value }) => `<div>${tag('dt', label)}${tag('dd', value)}</div>`);
  const notes = caveats.map((caveat) => tag('p', caveat));
  return `<!doctype html>
<html lang="${escapeHtml(language)}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
${tag('title', title)}
<style>${STYLE}</style>
</head>
<body>
<main>
<header>${tag('h1', title)}${tag('p', subtitle)}</header>
${group('aside', notes)}
${group('dl', tiles)}
${blocks.map(blockHtml).join('\n').replaceAll('</figure>\n<figure>', '\n')}
</main>
</body>
</html>
`;
}

function blockHtml(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `<h${block.level}>${inline(block.spans)}</h${block.level}>`;
    case 'paragraph':
      return `<p>${inline(block.spans)}</p>`;
    case 'quote':
      return group('blockquote', block.blocks.map(blockHtml));
    case 'code':
      return tag('pre', block.text);
    case 'rule':
      return '<hr>';
    case 'image':
      return `<figure><img alt="${escapeHtml(block.image.name)}" src="${dataUrl(block.image)}"></figure>`;
    case 'table':
      return tableHtml(block);
    case 'list': {
      const bare = (part: Block, at: number): string =>
        part.kind === 'paragraph' && at === 0 ? inline(part.spans) : blockHtml(part);
      const items = block.items.map((item) => `<li>${item.map(bare).join('')}</li>`).join('');
      return block.start === undefined ? `<ul>${items}</ul>` : `<ol start="${block.start}">${items}</ol>`;
    }
  }
}

function tableHtml({ isNumeric, rows: [header = [], ...rows] }: Table): string {
  const cell = (name: 'th' | 'td', spans: Span[], index: number): string => {
    const kind = isNumeric[index] ? 'number' : textOf(spans).length <= UNBROKEN_CHARACTERS && 'short';
    return `<${name}${kind ? ` class="${kind}"` : ''}>${inline(spans)}</${name}>`;
  };
  const head = header.map((spans, index) => cell('th', spans, index)).join('');
  const body = rows.map((row) => `<tr>${row.map((spans, index) => cell('td', spans, index)).join('')}</tr>`);
  return `<div class="table"><table><thead><tr>${head}</tr></thead><tbody>${body.join('')}</tbody></table></div>`;
}

function inline(spans: Span[]): string {
  return spans.map(spanHtml).join('');
}

function spanHtml(span: Span): string {
  let html = escapeHtml(span.text);
  for (const [mark, name] of Object.entries(MARKS)) if (span[mark as keyof Span]) html = `<${name}>${html}</${name}>`;
  return span.href ? `<a href="${escapeHtml(span.href)}">${html}</a>` : html;
}

/** An element around plain text, or nothing without any. */
function tag(name: string, text: string): string {
  return text === '' ? '' : `<${name}>${escapeHtml(text)}</${name}>`;
}

/** An element around markup, or nothing without any. */
function group(name: string, parts: string[]): string {
  const inner = parts.join('');
  return inner === '' ? '' : `<${name}>${inner}</${name}>`;
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
}
