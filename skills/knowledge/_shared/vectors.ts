import type { Storage } from 'skillhand/skill';
import { DOCUMENTS, digest, type StoredDocument } from './documents.ts';
import { splitText } from './passages.ts';

export const VECTORS = 'v1/vectors/';

/** The default model reads 128 tokens, and a short piece is found more surely than a whole passage. */
const PIECE_CHARACTERS = 400;
const HEADING_CHARACTERS = 90;
/** How many pieces are embedded and stored together: a few seconds of the default model's work. */
export const PART_PIECES = 32;
/** Changes with the three numbers above, so that vectors of another cut count as missing. */
const CUT = [PIECE_CHARACTERS, HEADING_CHARACTERS, PART_PIECES].join();

/** Some of a document's pieces, and where their vectors are stored. */
export interface Part {
  key: string;
  /** `passage` is an index into the document's passages. */
  pieces: { passage: number; text: string }[];
}

export function partsOf(key: string, { title, passages }: StoredDocument, model: string): Part[] {
  const pieces = passages.flatMap(({ location, text }, passage) => {
    const heading = [...(location ? `${title} > ${location}` : title)].slice(-HEADING_CHARACTERS).join('');
    return splitText(text, '', PIECE_CHARACTERS).map((piece) => ({ passage, text: `${heading}\n${piece.text}` }));
  });
  const prefix = vectorsOf(key) + digest(CUT + model);
  return Array.from({ length: Math.ceil(pieces.length / PART_PIECES) }, (_, index) => ({
    key: `${prefix}-${index}`,
    pieces: pieces.slice(index * PART_PIECES, (index + 1) * PART_PIECES),
  }));
}

export function vectorsOf(documentKey: string): string {
  return documentKey.replace(DOCUMENTS, VECTORS).replace(/\.json$/, '/');
}

/** Each value is one byte, after a float32 scale for each vector: a quarter of the size, and the same ranking. */
export async function savePart(storage: Storage, key: string, vectors: Float32Array[]): Promise<void> {
  const scales = Float32Array.from(vectors, (vector) => Math.max(...vector.map(Math.abs)) / 127);
  const rows = vectors.map((vector, row) => Int8Array.from(vector, (value) => Math.round(value / (scales[row] ?? 1))));
  await storage.put(key, Buffer.concat([scales, ...rows].map(({ buffer }) => new Uint8Array(buffer))));

  const ofThisModel = key.replace(/\d+$/, '');
  const stored = key.endsWith('-0') ? await storage.list(key.slice(0, key.lastIndexOf('/') + 1)) : [];
  for (const other of stored) if (!other.key.startsWith(ofThisModel)) await storage.delete(other.key);
}

export interface PartVectors {
  scales: Float32Array;
  values: Int8Array;
}

export async function loadPart(storage: Storage, { key, pieces }: Part): Promise<PartVectors | undefined> {
  const bytes = await storage.get(key);
  if (!bytes) return undefined;
  const { buffer } = new Uint8Array(bytes);
  return { scales: new Float32Array(buffer, 0, pieces.length), values: new Int8Array(buffer, 4 * pieces.length) };
}

export async function dropVectors(storage: Storage, documentKey: string): Promise<void> {
  for (const { key } of await storage.list(vectorsOf(documentKey))) await storage.delete(key);
}
