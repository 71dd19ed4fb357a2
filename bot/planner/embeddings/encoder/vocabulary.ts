import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';

export interface Vocabulary {
  /** The regular expression that cuts a text into words. */
  wordPattern: string;
  /** `Infinity` for what is no token. */
  idOf(token: string): number;
}

const VOCABULARY = '"vocab": {\n';
const MERGES = '\n    },\n    "merges": [';
const QUOTE = 0x22;
const SPACE = 0x20;
const CHUNK_BYTES = 1 << 18;
/** About three times the tokens. */
const SLOTS = 1 << 19;

/**
 * Reads the pinned tokenizer.json, which has a line `"token": id,` for each token. Parsed whole it would take 100 MB,
 * so those lines stay as bytes, under a hash table of where each starts.
 */
export function openVocabulary(path: string): Vocabulary {
  const bytes = readUpTo(MERGES, path);
  const first = bytes.indexOf(VOCABULARY) + VOCABULARY.length;
  const settings = JSON.parse(`${bytes.toString('utf8', 0, first)}}}}`);

  const starts = new Uint32Array(SLOTS);
  for (let start = bytes.indexOf(QUOTE, first); start >= 0; ) {
    // No token holds a space, so the first one follows its colon.
    const space = bytes.indexOf(SPACE, start);
    let slot = crc32(bytes.subarray(start, space)) % SLOTS;
    while (starts[slot]) slot = (slot + 1) % SLOTS;
    starts[slot] = start;
    start = bytes.indexOf(QUOTE, space);
  }

  return {
    wordPattern: settings.pre_tokenizer.pretokenizers[0].pattern.Regex,
    idOf(token) {
      const key = `${JSON.stringify(token)}:`;
      for (let slot = crc32(key) % SLOTS; starts[slot]; slot = (slot + 1) % SLOTS) {
        const space = bytes.indexOf(SPACE, starts[slot]);
        if (bytes.toString('utf8', starts[slot], space) !== key) continue;
        return Number.parseInt(bytes.toString('utf8', space, space + 10), 10);
      }
      return Infinity;
    },
  };
}

/** The part of the buffer that is never filled takes no memory. */
function readUpTo(marker: string, path: string): Buffer {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(fstatSync(file).size);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
      const filled = at + readSync(file, bytes.subarray(at, at + CHUNK_BYTES));
      const end = bytes.subarray(0, filled).indexOf(marker, Math.max(0, at - marker.length));
      if (end >= 0) return bytes.subarray(0, end);
    }
    throw new Error(`${path} is not the model's own. Delete its folder to have it downloaded again.`);
  } finally {
    closeSync(file);
  }
}
