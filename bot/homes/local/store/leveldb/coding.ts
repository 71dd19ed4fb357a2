/** LevelDB's numbers and checksums, as its `doc/log_format.md` and `doc/table_format.md` lay them out. */
import crc32c from 'crc-32/crc32c.js';

const CRC_MASK = 0xa282ead8;

/** The checksum as LevelDB stores it: CRC-32C, rotated and offset. */
export function checksumOf(bytes: Uint8Array): number {
  const crc = crc32c.buf(bytes);
  return (((crc >>> 15) | (crc << 17)) + CRC_MASK) >>> 0;
}

/** Reads forward through a buffer, and throws past its end. */
export class Cursor {
  readonly #bytes: Buffer;
  #at = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  get isDone(): boolean {
    return this.#at >= this.#bytes.length;
  }

  varint(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.#bytes.readUInt8(this.#at++);
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  take(length: number): Buffer {
    this.#at += length;
    return this.#bytes.subarray(this.#at - length, this.#at);
  }
}
