import { openSync, readSync } from 'node:fs';

export interface Weights {
  /** Fills `target` with a tensor's bfloat16 values, from its row `row` on. So a large vocabulary can stay on disk. */
  read(name: string, target: Uint16Array, row?: number): void;
}

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

/** Opens a safetensors file of bfloat16 weights: a header's length, the header as JSON, then the values. */
export function openWeights(path: string): Weights {
  const file = openSync(path, 'r');
  const fill = <View extends NodeJS.ArrayBufferView>(target: View, position: number): View => {
    if (readSync(file, target, 0, target.byteLength, position) === target.byteLength) return target;
    throw new Error(`${path} is cut short. Delete its folder to have it downloaded again.`);
  };
  const headerBytes = Number(fill(Buffer.alloc(8), 0).readBigUInt64LE());
  const header: Record<string, Entry> = JSON.parse(fill(Buffer.alloc(headerBytes), 8).toString());

  return {
    read(name, target, row = 0) {
      const entry = header[name];
      if (entry?.dtype !== 'BF16') throw new Error(`${path} has no bfloat16 tensor named ${name}.`);
      const rowBytes = (entry.shape[1] ?? 1) * target.BYTES_PER_ELEMENT;
      fill(target, 8 + headerBytes + entry.data_offsets[0] + row * rowBytes);
    },
  };
}
