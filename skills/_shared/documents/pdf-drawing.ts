import { OPS, type PageViewport, type PDFPageProxy, Util } from 'pdfjs-dist/legacy/build/pdf.mjs';

/** A level line on the page as it is shown. */
export interface Rule {
  left: number;
  right: number;
  y: number;
}

interface Drawing {
  rules: Rule[];
  /** By font and then by character, in ems. */
  widths: Map<string, Map<string, number>>;
}

interface Pen {
  matrix: number[];
  font: string;
}

const MAX_RULE_POINTS = 3;
const MOVE_TO = 0;
/** How many numbers follow each of pdf.js's path codes: move, line, curve, quadratic curve and close. */
const OPERANDS = [2, 2, 6, 4, 0];

/** What a page and its annotations draw, of which pdf.js's text says nothing. */
export async function drawingOf(page: PDFPageProxy, viewport: PageViewport): Promise<Drawing> {
  const { fnArray, argsArray } = await page.getOperatorList();
  const rules: Rule[][] = [];
  const widths: Drawing['widths'] = new Map();
  const saved: Pen[] = [];
  let pen: Pen = { matrix: viewport.transform, font: '' };
  const movedBy = (from: number[], by: number[] | null): Pen => ({
    ...pen,
    matrix: by ? Util.transform(from, by) : from,
  });

  for (const [at, op] of fnArray.entries()) {
    const args = argsArray[at];
    switch (op) {
      case OPS.save:
        saved.push(pen);
        break;
      case OPS.paintFormXObjectBegin:
        saved.push(pen);
        pen = movedBy(pen.matrix, args[0]);
        break;
      case OPS.restore:
      case OPS.paintFormXObjectEnd:
        pen = saved.pop() ?? pen;
        break;
      case OPS.transform:
        pen = movedBy(pen.matrix, args);
        break;
      case OPS.beginAnnotation:
        pen = movedBy(Util.transform(viewport.transform, args[2]), args[3]);
        break;
      case OPS.setFont:
        pen = { ...pen, font: args[0] };
        if (!widths.has(pen.font)) widths.set(pen.font, new Map());
        break;
      case OPS.constructPath:
        if (args[0] !== OPS.endPath) rules.push(rulesIn(args[1][0] ?? [], pen.matrix));
        break;
      case OPS.showText:
        for (const glyph of args[0]) if (glyph?.unicode) widths.get(pen.font)?.set(glyph.unicode, glyph.width / 1000);
    }
  }
  return { rules: rules.flat(), widths };
}

function rulesIn(path: ArrayLike<number>, [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0]: number[]): Rule[] {
  const boxes: Record<'left' | 'right' | 'top' | 'bottom', number>[] = [];
  for (let at = 0; at < path.length; ) {
    const code = path[at++] ?? MOVE_TO;
    for (const end = at + (OPERANDS[code] ?? 0); at < end; at += 2) {
      const [u = 0, v = 0] = [path[at], path[at + 1]];
      const [x, y] = [a * u + c * v + e, b * u + d * v + f];
      const { left = x, right = x, top = y, bottom = y } = code === MOVE_TO ? {} : (boxes.pop() ?? {});
      boxes.push({
        left: Math.min(left, x),
        right: Math.max(right, x),
        top: Math.min(top, y),
        bottom: Math.max(bottom, y),
      });
    }
  }
  return boxes
    .filter(({ left, right, top, bottom }) => bottom - top < Math.min(MAX_RULE_POINTS, (right - left) / 2))
    .map(({ left, right, top, bottom }) => ({ left, right, y: (top + bottom) / 2 }));
}
