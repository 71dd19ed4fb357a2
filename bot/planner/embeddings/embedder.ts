import { createHash } from 'node:crypto';

/** Turns texts into vectors of length 1 that lie close together when the texts mean the same. */
export interface Embedder {
  /** Names the model and its revision. Vectors of different models are never compared. */
  model: string;
  /** The next text would wait for the model to load. */
  isCold?(): boolean;
  /** One vector for each text, in order. Only the vectors of a `catalog` may be kept, never those of a `request`. */
  embed(texts: string[], purpose: 'catalog' | 'request'): Promise<Float32Array[]>;
}

/** Identifies the vector of one text under one model. */
export function vectorKey(model: string, text: string): string {
  return createHash('sha256').update(`${model}\n${text}`).digest('hex').slice(0, 32);
}

export function vectorToBytes(vector: Float32Array): Buffer {
  return Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
}

export function vectorFromBytes(bytes: Uint8Array): Float32Array {
  return new Float32Array(new Uint8Array(bytes).buffer);
}

export function dot(a: Float32Array, b: Float32Array): number {
  // Routing spends most of its time here. Eight products a turn let the processor overlap them.
  const { length } = a;
  let sum = 0;
  let i = 0;
  for (; i + 8 <= length; i += 8) {
    const first = (a[i] as number) * (b[i] as number) + (a[i + 1] as number) * (b[i + 1] as number);
    const second = (a[i + 2] as number) * (b[i + 2] as number) + (a[i + 3] as number) * (b[i + 3] as number);
    const third = (a[i + 4] as number) * (b[i + 4] as number) + (a[i + 5] as number) * (b[i + 5] as number);
    const fourth = (a[i + 6] as number) * (b[i + 6] as number) + (a[i + 7] as number) * (b[i + 7] as number);
    sum += first + second + third + fourth;
  }
  for (; i < length; i++) sum += (a[i] as number) * (b[i] as number);
  return sum;
}

export function normalized(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

/** Stops waiting for vectors. The work itself goes on. */
export function within<T>(ms: number, work: Promise<T>): Promise<T> {
  if (ms === Number.POSITIVE_INFINITY) return work;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`The embeddings took longer than ${ms} ms.`)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
