import { openSync, readSync } from 'node:fs';

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

export interface Weights {
  /** Its values last until the next read. Fresh arrays would leave 200 MB of garbage for the allocator to keep. */
  tensor(name: string): Tensor;
  /** Reads single rows of a matrix, so that a large vocabulary can stay on disk. They too last until the next read. */
  rows(name: string, indexes: number[]): Float32Array;
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const BYTES_PER_VALUE = 2;

/** Opens a safetensors file of bfloat16 weights: a header's length, the header as JSON, then the values. */
export function openWeights(path: string): Weights {
  const file = openSync(path, 'r');
  const fill = <View extends NodeJS.ArrayBufferView>(target: View, position: number): View => {
    if (readSync(file, target, 0, target.byteLength, position) === target.byteLength) return target;
    throw new Error(`${path} is cut short. Delete its folder to have it downloaded again.`);
  };
  const headerBytes = Number(fill(Buffer.alloc(8), 0).readBigUInt64LE());
  const header: Record<string, Entry> = JSON.parse(fill(Buffer.alloc(headerBytes), 8).toString());

  const locate = (name: string): { shape: number[]; start: number; count: number } => {
    const entry = header[name];
    if (entry?.dtype !== 'BF16') throw new Error(`${path} has no bfloat16 tensor named ${name}.`);
    const [from, to] = entry.data_offsets;
    return { shape: entry.shape, start: 8 + headerBytes + from, count: (to - from) / BYTES_PER_VALUE };
  };

  let scratch = new ArrayBuffer(0);
  const read = (starts: number[], countEach: number): Float32Array => {
    const count = starts.length * countEach;
    if (scratch.byteLength < count * 4) scratch = new ArrayBuffer(count * 4);
    const halves = new Uint16Array(scratch);
    for (const [place, start] of starts.entries())
      fill(halves.subarray(place * countEach).subarray(0, countEach), start);
    // A bfloat16 is the upper half of a float32. From the end, so that none is overwritten before it is read.
    const bits = new Uint32Array(scratch);
    for (let index = count - 1; index >= 0; index--) bits[index] = (halves[index] as number) << 16;
    return new Float32Array(scratch, 0, count);
  };

  return {
    tensor(name) {
      const { shape, start, count } = locate(name);
      return { shape, values: read([start], count) };
    },
    rows(name, indexes) {
      const { shape, start } = locate(name);
      const width = shape[1] ?? 1;
      return read(
        indexes.map((row) => start + row * width * BYTES_PER_VALUE),
        width,
      );
    },
  };
}
