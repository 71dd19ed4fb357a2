import { open } from 'node:fs/promises';

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

export interface Weights {
  tensor(name: string): Promise<Tensor>;
  /** Reads single rows of a matrix, so that a large vocabulary can stay on disk. */
  rows(name: string, indexes: number[]): Promise<Float32Array>;
  close(): Promise<void>;
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const BYTES_PER_VALUE = 2;

/** Opens a safetensors file of bfloat16 weights: a header's length, the header as JSON, then the values. */
export async function openWeights(path: string): Promise<Weights> {
  const file = await open(path);
  const read = async (position: number, length: number): Promise<Buffer> => {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
    if (bytesRead < length) throw new Error(`${path} is cut short. Delete its folder to have it downloaded again.`);
    return buffer;
  };
  const headerBytes = Number((await read(0, 8)).readBigUInt64LE());
  const header: Record<string, Entry> = JSON.parse((await read(8, headerBytes)).toString());

  const locate = (name: string): { shape: number[]; start: number; bytes: number } => {
    const entry = header[name];
    if (entry?.dtype !== 'BF16') throw new Error(`${path} has no bfloat16 tensor named ${name}.`);
    const [from, to] = entry.data_offsets;
    return { shape: entry.shape, start: 8 + headerBytes + from, bytes: to - from };
  };

  return {
    async tensor(name) {
      const { shape, start, bytes } = locate(name);
      return { shape, values: widen(await read(start, bytes)) };
    },
    async rows(name, indexes) {
      const { shape, start } = locate(name);
      const rowBytes = (shape[1] ?? 1) * BYTES_PER_VALUE;
      return widen(Buffer.concat(await Promise.all(indexes.map((row) => read(start + row * rowBytes, rowBytes)))));
    },
    close: () => file.close(),
  };
}

/** A bfloat16 is the upper half of a float32. */
function widen(bytes: Buffer): Float32Array {
  const bits = new Uint32Array(new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / BYTES_PER_VALUE));
  for (let index = 0; index < bits.length; index++) bits[index] = (bits[index] as number) << 16;
  return new Float32Array(bits.buffer);
}
