import { KERNELS_WASM } from './compiled.ts';

/** A place in the kernels' memory. */
export type Address = number;

/** What index.as and linear.as export, and explain. */
export interface Kernels {
  /** Its buffer is replaced as it grows, so a view of it lasts only until the next `allocate` or `pack`. */
  memory: { buffer: ArrayBuffer };
  allocate(floats: number): Address;
  widen(values: Address, count: number): void;
  pack(matrix: Address, outputs: number, inputs: number): Address;
  multiply(source: Address, packed: Address, target: Address, tokens: number, outputs: number, inputs: number): void;
  add(source: Address, target: Address, count: number): void;
  norm(source: Address, weights: Address, target: Address, tokens: number, width: number, epsilon: number): void;
  gate(source: Address, target: Address, tokens: number, width: number): void;
  rotate(qkv: Address, angles: Address, tokens: number, heads: number, size: number): void;
  attend(
    qkv: Address,
    scores: Address,
    target: Address,
    token: number,
    from: number,
    to: number,
    heads: number,
    size: number,
  ): void;
}

/** TypeScript knows it only as a part of the DOM. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernels };
};

export function loadKernels(): Kernels {
  const module = new WebAssembly.Module(Buffer.from(KERNELS_WASM, 'base64'));
  return new WebAssembly.Instance(module).exports;
}
