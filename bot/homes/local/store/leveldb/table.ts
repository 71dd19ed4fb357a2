import { createRequire } from 'node:module';
import { Cursor, checksumOf } from './coding.ts';

const snappy: { uncompress(bytes: Buffer): Buffer } = createRequire(import.meta.url)('snappyjs');

const FOOTER_BYTES = 48;
const MAGIC = 0xdb4775248b80fb57n;

/** Whether every block of a table has its checksum. LevelDB's binding never looks, and returns what it finds. */
export function isTableWhole(table: Buffer): boolean {
  try {
    if (table.readBigUInt64LE(table.length - 8) !== MAGIC) return false;
    const footer = new Cursor(table.subarray(-FOOTER_BYTES));
    for (const index of [checkedBlock(table, footer), checkedBlock(table, footer)]) {
      for (const handle of valuesIn(index)) checkedBlock(table, new Cursor(handle));
    }
    return true;
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

/** The block that a handle points to, ending in the byte that says whether it is compressed. */
function checkedBlock(table: Buffer, handle: Cursor): Buffer {
  const start = handle.varint();
  const end = start + handle.varint() + 1;
  const block = table.subarray(start, end);
  if (table.readUInt32LE(end) !== checksumOf(block)) throw new RangeError('A block has another checksum.');
  return block;
}

function* valuesIn(block: Buffer): Iterable<Buffer> {
  const bytes = block.at(-1) ? snappy.uncompress(block.subarray(0, -1)) : block.subarray(0, -1);
  const restartPoints = bytes.readUInt32LE(bytes.length - 4);
  const entries = new Cursor(bytes.subarray(0, -4 * (restartPoints + 1)));
  while (!entries.isDone) {
    const [, keyBytes, valueBytes] = [entries.varint(), entries.varint(), entries.varint()];
    entries.take(keyBytes);
    yield entries.take(valueBytes);
  }
}
