import { type Block, dataUrl, type Image, type Report, type Span, type Table } from './blocks.ts';

/** Images are embedded as references at the end, so that the text above them stays readable. */
export function toMarkdown({ title, subtitle, caveats, figures, blocks }: Report): string {
  const images = blocks.flatMap((block) => (block.kind === 'image' ? [block.image] : []));
  const parts = [
    `# ${plain(title)}`,
    plain(subtitle),
    ...caveats.map((caveat) => `> ${plain(caveat)}`),
    figures.map(({ label, value }) => `- ${plain(label)}: ${plain(value)}`).join('\n'),
    blocksMarkdown(blocks, images),
    images.map((image, at) => `[image-${at + 1}]: ${dataUrl(image)}`).join('\n'),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function blocksMarkdown(blocks: Block[], images: Image[]): string {
  return blocks.map((block) => blockMarkdown(block, images)).join('\n\n');
}

function blockMarkdown(block: Block, images: Image[]): string {
  switch (block.kind) {
    case 'heading':
      return `${'#'.repeat(block.level)} ${lines(block.spans).join(' ')}`;
    case 'paragraph':
      return lines(block.spans).join('  \n');
    case 'quote':
      return blocksMarkdown(block.blocks, images).replace(/^/gm, '> ');
    case 'code': {
      const fence = `\`\`${fenceFor(block.text)}`;
      return [fence, block.text, fence].join('\n');
    }
    case 'rule':
      return '---';
    case 'image':
      return `![${plain(block.image.name)}][image-${images.indexOf(block.image) + 1}]`;
    case 'table':
      return tableMarkdown(block);
    case 'list': {
      const items = block.items.map((item, at) => {
        const mark = block.start === undefined ? '- ' : `${block.start + at}. `;
        return mark + blocksMarkdown(item, images).replace(/\n(?=.)/g, `\n${' '.repeat(mark.length)}`);
      });
      return items.join('\n');
    }
  }
}

function tableMarkdown({ isNumeric, rows }: Table): string {
  const [header = [], ...body] = rows.map((row) =>
    row.map((cell) =>
      lines(cell)
        .join(' ')
        .replace(/(?<!\\)\|/g, '\\|'),
    ),
  );
  const rule = isNumeric.map((numeric) => (numeric ? '---:' : '---'));
  return [header, rule, ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function plain(text: string): string {
  return lines([{ text }]).join(' ');
}

function lines(spans: Span[]): string[] {
  return spans
    .map(spanMarkdown)
    .join('')
    .split(/[\r\n]/)
    .map((line) => escapeEnds(line.trim()))
    .filter(Boolean);
}

function spanMarkdown({ text, bold, italic, struck, code, href }: Span): string {
  const fence = fenceFor(text);
  const inner = code ? [fence, text, fence].join(fence.length > 1 ? ' ' : '') : escapeInline(text);
  const marks = (bold ? '**' : '') + (italic ? '*' : '') + (struck ? '~~' : '');
  const marked = marks ? inner.replace(/\S(.*\S)?/s, (core) => marks + core + [...marks].reverse().join('')) : inner;
  return href ? `[${marked}](<${href.replace(/[<>\s\\]/g, encodeURIComponent)}>)` : marked;
}

function fenceFor(code: string): string {
  return (code.match(/`+/g) ?? []).reduce((fence, run) => (run.length < fence.length ? fence : `${run}\``), '`');
}

/** Escapes what Markdown would act on and no more, since people also read the source. */
function escapeInline(text: string): string {
  return text.replace(/[\\`*[\]<>|~]|&(?=#?\w+;)|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
}

function escapeEnds(line: string): string {
  return line.replace(/^(?:[#=:]|[-+](?!\d))|#$/g, '\\$&').replace(/^(\d+)([.)])(?=\s|$)/, '$1\\$2');
}
