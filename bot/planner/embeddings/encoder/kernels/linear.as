// A matrix product in integers, where nine tenths of the time go. Each row of either side has a scale of its own: a
// few tokens have huge values, and a shared scale would round the others away.
//
// Weights have 8 bits, and lie in blocks of eight outputs in the order that they are read. A block is its eight scales,
// then 16 bytes for each two inputs: both weights of the first output, both of the second, and so on.
import { peakOf, rounded } from './lanes';

const WEIGHT_PEAK: f32 = 127;
/** With 14 bits, a sum of 2,048 products still fits in 32. */
const INPUT_PEAK: f32 = 8191;
const SCALES_BYTES = 32;

/** Returns the address of a packed copy of `outputs` rows of `inputs` floats. Both are multiples of eight. */
export function pack(matrix: usize, outputs: i32, inputs: i32): usize {
  const blockBytes = SCALES_BYTES + inputs * 8;
  const packed = heap.alloc((outputs / 8) * blockBytes);
  for (let output = 0; output < outputs; output++) {
    const row = matrix + output * inputs * 4;
    const block = packed + (output / 8) * blockBytes;
    const scale = peakOf(row, inputs) / WEIGHT_PEAK;
    store<f32>(block + (output % 8) * 4, scale);
    for (let input = 0; input < inputs; input += 8) {
      const wide = rounded(row + input * 4, 1 / scale);
      const pairs = i8x16.narrow_i16x8_s(wide, wide);
      const target = block + SCALES_BYTES + input * 8 + (output % 8) * 2;
      v128.store16_lane(target, pairs, 0);
      v128.store16_lane(target, pairs, 1, 16);
      v128.store16_lane(target, pairs, 2, 32);
      v128.store16_lane(target, pairs, 3, 48);
    }
  }
  return packed;
}

/** Writes each token of `source` times the packed weights to `target`. It rounds `source` in place, which spoils it. */
export function multiply(source: usize, packed: usize, target: usize, tokens: i32, outputs: i32, inputs: i32): void {
  for (let token = 0; token < tokens; token++) quantize(source + token * inputs * 4, inputs);
  for (let output = 0; output < outputs; output += 8) {
    const block = packed + (output / 8) * (SCALES_BYTES + inputs * 8);
    for (let token = 0; token < tokens; token += 4) {
      const rows = source + token * inputs * 4;
      const results = target + (token * outputs + output) * 4;
      // A constant count has the compiler write a loop for each.
      if (tokens - token >= 4) tile(4, rows, block, results, outputs, inputs);
      else if (tokens - token == 3) tile(3, rows, block, results, outputs, inputs);
      else if (tokens - token == 2) tile(2, rows, block, results, outputs, inputs);
      else tile(1, rows, block, results, outputs, inputs);
    }
  }
}

/** Turns a row of floats into 16-bit integers, followed by their scale. */
function quantize(row: usize, inputs: i32): void {
  const scale = peakOf(row, inputs) / INPUT_PEAK;
  for (let input = 0; input < inputs; input += 8) v128.store(row + input * 2, rounded(row + input * 4, 1 / scale));
  store<f32>(row + inputs * 2, scale);
}

/** Eight outputs for each of `count` tokens. Four tokens' sums are as many as the processor's registers hold. */
@inline
function tile(count: i32, rows: usize, block: usize, results: usize, outputs: i32, inputs: i32): void {
  const stride = inputs * 4;
  const zero = i32x4.splat(0);
  let low0 = zero, high0 = zero, low1 = zero, high1 = zero, low2 = zero, high2 = zero, low3 = zero, high3 = zero;
  const scales = rows + inputs * 2;
  let weights = block + SCALES_BYTES;
  let pair = rows;
  do {
    const low = v128.load8x8_s(weights);
    const high = v128.load8x8_s(weights, 8);
    let two = v128.load32_splat(pair);
    low0 = plusDot(low0, two, low);
    high0 = plusDot(high0, two, high);
    if (count > 1) {
      two = v128.load32_splat(pair + stride);
      low1 = plusDot(low1, two, low);
      high1 = plusDot(high1, two, high);
    }
    if (count > 2) {
      two = v128.load32_splat(pair + 2 * stride);
      low2 = plusDot(low2, two, low);
      high2 = plusDot(high2, two, high);
    }
    if (count > 3) {
      two = v128.load32_splat(pair + 3 * stride);
      low3 = plusDot(low3, two, low);
      high3 = plusDot(high3, two, high);
    }
    weights += 16;
    pair += 4;
  } while (pair < scales);
  storeScaled(results, low0, high0, block, scales);
  if (count > 1) storeScaled(results + outputs * 4, low1, high1, block, scales + stride);
  if (count > 2) storeScaled(results + outputs * 8, low2, high2, block, scales + 2 * stride);
  if (count > 3) storeScaled(results + outputs * 12, low3, high3, block, scales + 3 * stride);
}

@inline
function plusDot(sums: v128, a: v128, b: v128): v128 {
  return i32x4.add(sums, i32x4.dot_i16x8_s(a, b));
}

@inline
function storeScaled(results: usize, low: v128, high: v128, block: usize, tokenScale: usize): void {
  const scale = v128.load32_splat(tokenScale);
  v128.store(results, f32x4.mul(f32x4.convert_i32x4_s(low), f32x4.mul(scale, v128.load(block))));
  v128.store(results, f32x4.mul(f32x4.convert_i32x4_s(high), f32x4.mul(scale, v128.load(block, 16))), 16);
}
