import type { OnnxGraph } from './onnx-graph.ts';
import type { Tensor } from './safetensors.ts';

/**
 * Multiplies `input` by the transpose of `weight` in 8-bit integers, which is about twice as fast as in floats.
 * Each token is scaled by itself: a few have huge values, and a shared scale would round the others away.
 */
export function int8Product(graph: OnnxGraph, input: string, weight: Tensor): string {
  const [outputs = 0, inputs = 0] = weight.shape;
  const { name, values: quantized } = graph.matrix(inputs, outputs);
  const scales = new Float32Array(outputs).map((_, output) => {
    const row = weight.values.subarray(output * inputs, (output + 1) * inputs);
    return quantizeRow(row, quantized.subarray(output), outputs);
  });

  const peaks = graph.apply('ReduceMax', [graph.apply('Abs', [input])], { axes: [1] });
  const product = graph.apply('com.microsoft:DynamicQuantizeMatMul', [
    graph.apply('Div', [input, peaks]),
    name,
    graph.floats({ shape: [outputs], values: scales }),
  ]);
  return graph.apply('Mul', [product, peaks]);
}

/** Writes a row's 8-bit values `stride` apart, and returns their scale. Loading waits on these loops. */
function quantizeRow(row: Float32Array, target: Int8Array, stride: number): number {
  let peak = 0;
  for (let index = 0; index < row.length; index++) {
    const size = Math.abs(row[index] as number);
    if (size > peak) peak = size;
  }
  const scale = peak / 127;
  for (let index = 0; index < row.length; index++) {
    target[index * stride] = Math.floor((row[index] as number) / scale + 0.5);
  }
  return scale;
}
