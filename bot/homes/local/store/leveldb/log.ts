import { checksumOf } from './coding.ts';

/** A log or a manifest, as far as it can be read. */
export interface Log {
  records: Buffer[];
  /** Where the last whole record ends. */
  wholeBytes: number;
  /** `torn` is what an interrupted last write leaves. After a `broken` record, another one begins. */
  ending: 'clean' | 'torn' | 'broken';
}

const BLOCK_BYTES = 32_768;
const HEADER_BYTES = 7;
const [FULL, FIRST, LAST] = [1, 2, 4];

export function readLog(bytes: Buffer): Log {
  const records: Buffer[] = [];
  let parts: Buffer[] = [];
  let wholeBytes = 0;
  let at = 0;
  for (let fragment = fragmentAt(bytes, 0); fragment; fragment = fragmentAt(bytes, at)) {
    const isInRecord = parts.length > 0;
    if (beginsRecord(fragment.type) === isInRecord) break;
    parts.push(fragment.data);
    at += HEADER_BYTES + fragment.data.length;
    if (fragment.type === FULL || fragment.type === LAST) {
      records.push(Buffer.concat(parts));
      parts = [];
      wholeBytes = at;
    }
    if (roomAt(at) < HEADER_BYTES) at += roomAt(at);
  }
  if (wholeBytes === bytes.length) return { records, wholeBytes, ending: 'clean' };

  // The damage may be in a length, so the next record is looked for at every byte.
  for (; at + HEADER_BYTES <= bytes.length; at++) {
    if (beginsRecord(bytes[at + 6]) && fragmentAt(bytes, at)) return { records, wholeBytes, ending: 'broken' };
  }
  return { records, wholeBytes, ending: 'torn' };
}

function fragmentAt(bytes: Buffer, at: number): { type: number; data: Buffer } | undefined {
  if (at + HEADER_BYTES > bytes.length) return undefined;
  const end = at + HEADER_BYTES + bytes.readUInt16LE(at + 4);
  if (end > Math.min(bytes.length, at + roomAt(at))) return undefined;
  if (checksumOf(bytes.subarray(at + 6, end)) !== bytes.readUInt32LE(at)) return undefined;
  return { type: bytes.readUInt8(at + 6), data: bytes.subarray(at + HEADER_BYTES, end) };
}

function beginsRecord(type: number | undefined): boolean {
  return type === FULL || type === FIRST;
}

function roomAt(at: number): number {
  return BLOCK_BYTES - (at % BLOCK_BYTES);
}
