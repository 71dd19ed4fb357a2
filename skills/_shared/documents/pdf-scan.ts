import { createCanvas } from '@napi-rs/canvas';
import type { PDFPageProxy } from 'pdfjs-dist';
import type { Call } from 'skillhand/skill';
import { closeUpChinese, recognize } from '../ocr/engine.ts';
import type { Piece } from './pdf-file.ts';
import { runsOf } from './pdf-rows.ts';
import { eraseRuledLines } from './ruled-lines.ts';

/** About 230 dots an inch on A4. */
const PAGE_PIXELS = 5e6;
const MAX_SIDE_PIXELS = 10_000;
const MAX_SCALE = 300 / 72;
const MIN_CONFIDENCE = 50;

/** What OCR finds on a page beside its `typed` text, and how many lines were too unclear to keep. */
export async function scanPage(
  page: PDFPageProxy,
  typed: Piece[],
  call: Call,
): Promise<{ pieces: Piece[]; doubtful: number }> {
  const { width, height } = page.getViewport({ scale: 1 });
  const scale = Math.min(
    MAX_SCALE,
    Math.sqrt(PAGE_PIXELS / (width * height)),
    MAX_SIDE_PIXELS / Math.max(width, height),
  );
  const canvas = createCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  await page.render({ canvas: canvas as never, viewport: page.getViewport({ scale }) }).promise;
  const pen = canvas.getContext('2d');
  const bitmap = pen.getImageData(0, 0, canvas.width, canvas.height);
  eraseRuledLines(bitmap, scale);
  pen.putImageData(bitmap, 0, 0);
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.fillStyle = 'white';
  for (const { x, y, width, size } of typed) pen.fillRect(x - 1, y - size, width + 2, 1.3 * size);

  const lines = await recognize(await canvas.encode('png'), 'paper', call);
  const sure = lines.filter(({ confidence }) => confidence >= MIN_CONFIDENCE);
  // The heights of lines vary with their letters, so all count as one size, and none becomes a heading.
  const heights = sure.map(({ bbox }) => bbox.y1 - bbox.y0).sort((a, b) => a - b);
  const size = (heights[Math.floor(sure.length / 2)] ?? 0) / scale;
  const words = sure.flatMap(({ words, baseline }) =>
    words.map(({ text, bbox: { x0, x1 } }) => ({
      text: `${text} `,
      x: x0 / scale,
      y: baseline.y0 / scale,
      width: (x1 - x0) / scale,
      size,
    })),
  );
  const pieces = runsOf(words, 1.5).map((run) => ({ ...run, text: closeUpChinese(run.text) }));
  return { pieces, doubtful: lines.length - sure.length };
}
