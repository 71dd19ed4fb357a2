import { type Call, counted, type Done, type FileRef } from 'skillhand/skill';
import { closeUpChinese, recognize } from '../../_shared/ocr/engine.ts';
import { prepare } from './prepare.ts';

const FRAGMENT_CONFIDENCE = 80;

interface Line {
  text: string;
  confidence: number;
}

interface Reading {
  text: string;
  source: string;
  confidence: number;
  left_out: { guess: string; confidence: number }[];
}

export async function readImage(image: FileRef, minConfidence: number, call: Call): Promise<Done<Reading>> {
  const { png, scale, pages } = await prepare(image, call);
  const lines = (await recognize(png, 'screen', call)).map(tidy).filter((line) => line.text !== '');
  const kept = lines.filter((line) => isSure(line, minConfidence));
  const doubtful = lines.filter((line) => !isSure(line, minConfidence));
  const confidence = meanConfidence(kept);

  const notes = [
    kept.length === 0
      ? `Found no readable text in ${image.name}.`
      : `Read ${counted(kept.length, 'line')} in ${image.name} with ${confidence}% confidence.`,
    doubtful.length > 0 && `Left out ${counted(doubtful.length, 'doubtful line')}.`,
    scale < 1 && `It was scaled to ${Math.round(scale * 100)}% first, so very small print may be missing.`,
    pages > 1 && `Only the first of its ${pages} pages was read.`,
  ];
  return {
    message: notes.filter(Boolean).join(' '),
    data: {
      text: kept.map((line) => line.text).join('\n'),
      source: image.name,
      confidence,
      left_out: doubtful.map((line) => ({ guess: line.text, confidence: line.confidence })),
    },
  };
}

/** Icons and textures come out as a few letters with middling confidence, so a short line needs more. */
function isSure({ text, confidence }: Line, minConfidence: number): boolean {
  const isFragment = text.length <= 4 && minConfidence > 0;
  return confidence >= Math.max(minConfidence, isFragment ? FRAGMENT_CONFIDENCE : 0);
}

function tidy({ text, confidence }: Line): Line {
  return { text: closeUpChinese(text.trim().replace(/\s+/g, ' ')), confidence: Math.round(confidence) };
}

/** Weighted by length, so that a stray mark counts for little. */
function meanConfidence(lines: Line[]): number {
  const characters = lines.reduce((sum, line) => sum + line.text.length, 0);
  const weighted = lines.reduce((sum, line) => sum + line.confidence * line.text.length, 0);
  return characters === 0 ? 0 : Math.round(weighted / characters);
}
