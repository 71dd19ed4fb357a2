const MIN_LENGTH_POINTS = 20;
const MAX_THICKNESS_POINTS = 2.5;
const PAPER = 210;

interface Bitmap {
  /** Four bytes a pixel. */
  data: Uint8ClampedArray;
  width: number;
  height: number;
}

/** Whitens long, thin strokes. OCR takes a table's rule beside "30" for the 1 of "130". */
export function eraseRuledLines({ data, width, height }: Bitmap, pixelsPerPoint: number): void {
  const across = strokeLengths(data, { lines: height, lineStep: width, length: width, step: 1 });
  const down = strokeLengths(data, { lines: width, lineStep: 1, length: height, step: width });
  const reach = Math.ceil(MAX_THICKNESS_POINTS * pixelsPerPoint);
  const diagonals = [-width - 1, -width + 1, width - 1, width + 1].map((step) => step * reach);
  for (let pixel = 0; pixel < across.length; pixel++) {
    if (Math.max(across[pixel] ?? 0, down[pixel] ?? 0) < MIN_LENGTH_POINTS * pixelsPerPoint) continue;
    const isThin = Math.min(across[pixel] ?? 0, down[pixel] ?? 0) < reach;
    // Where rules meet, the ink is long both ways, like a shaded cell's. Only there is it clear all around.
    if (!isThin && diagonals.some((step) => across[pixel + step])) continue;
    // A scanned rule has a ragged edge, which goes with it.
    for (const at of [pixel - width, pixel, pixel + width]) if (at > 2) data.fill(255, 4 * (at - 2), 4 * (at + 3));
  }
}

/** For each pixel, the length of the unbroken ink that it is part of, in one direction. */
function strokeLengths(
  data: Bitmap['data'],
  walk: Record<'lines' | 'lineStep' | 'length' | 'step', number>,
): Uint16Array {
  const { lines, lineStep, length, step } = walk;
  const lengths = new Uint16Array(lines * length);
  for (let line = 0; line < lines; line++) {
    for (let start = 0, end = 0; end <= length; end++) {
      if (end < length && (data[4 * (line * lineStep + end * step) + 1] ?? 255) < PAPER) continue;
      for (let at = start; at < end; at++) lengths[line * lineStep + at * step] = end - start;
      start = end + 1;
    }
  }
  return lengths;
}
