// The encoder's arithmetic, in AssemblyScript. `npm run generate` compiles it into compiled.ts. A matrix is the address
// of its floats, with one row for each token, and every width is a multiple of eight.
import { exp, plusProduct, sum } from './lanes';

export { multiply, pack } from './linear';

/** Memory is never freed. */
export function allocate(floats: i32): usize {
  return heap.alloc(floats * 4);
}

/** Turns `count` bfloat16 values into floats, in place. A bfloat16 is the upper half of a float. */
export function widen(values: usize, count: i32): void {
  for (let index = count - 4; index >= 0; index -= 4) {
    v128.store(values + index * 4, i32x4.shl(v128.load16x4_u(values + index * 2), 16));
  }
}

export function add(source: usize, target: usize, count: i32): void {
  for (let at = 0; at < count * 4; at += 16) {
    v128.store(target + at, f32x4.add(v128.load(target + at), v128.load(source + at)));
  }
}

/** Layer normalisation, without a bias. */
export function norm(source: usize, weights: usize, target: usize, tokens: i32, width: i32, epsilon: f32): void {
  const bytes = width * 4;
  for (let token = 0; token < tokens; token++, source += bytes, target += bytes) {
    let total = f32x4.splat(0);
    for (let at = 0; at < bytes; at += 16) total = f32x4.add(total, v128.load(source + at));
    const mean = f32x4.splat(sum(total) / f32(width));
    let squares = f32x4.splat(0);
    for (let at = 0; at < bytes; at += 16) {
      const centred = f32x4.sub(v128.load(source + at), mean);
      squares = plusProduct(squares, centred, centred);
      v128.store(target + at, f32x4.mul(centred, v128.load(weights + at)));
    }
    const factor = f32x4.splat(1 / sqrt(sum(squares) / f32(width) + epsilon));
    for (let at = 0; at < bytes; at += 16) v128.store(target + at, f32x4.mul(v128.load(target + at), factor));
  }
}

/** Each row of `source` is twice `width`. SiLU of its first half gates its second. */
export function gate(source: usize, target: usize, tokens: i32, width: i32): void {
  const bytes = width * 4;
  for (let token = 0; token < tokens; token++, source += 2 * bytes, target += bytes) {
    for (let at = 0; at < bytes; at += 16) {
      const signal = v128.load(source + at);
      const activated = f32x4.div(signal, f32x4.add(f32x4.splat(1), exp(f32x4.neg(signal))));
      v128.store(target + at, f32x4.mul(activated, v128.load(source + bytes + at)));
    }
  }
}

/**
 * Turns the queries and keys by their tokens' positions. A row of `qkv` is every head's query, then the keys, then the
 * values, each of `size`. A row of `angles` is half a head's cosines, then their sines.
 */
export function rotate(qkv: usize, angles: usize, tokens: i32, heads: i32, size: i32): void {
  const half = size * 2;
  for (let token = 0; token < tokens; token++, angles += 2 * half) {
    for (let head = 0; head < 2 * heads; head++) {
      const vector = qkv + (token * 3 * heads + head) * size * 4;
      for (let at = 0; at < half; at += 16) {
        const x = v128.load(vector + at), y = v128.load(vector + half + at);
        const cos = v128.load(angles + at), sin = v128.load(angles + half + at);
        v128.store(vector + at, f32x4.sub(f32x4.mul(x, cos), f32x4.mul(y, sin)));
        v128.store(vector + half + at, f32x4.add(f32x4.mul(y, cos), f32x4.mul(x, sin)));
      }
    }
  }
}

/** Writes to `target` what `token` gathers from the tokens `from` up to `to`. `scores` has room for three more than those. */
export function attend(qkv: usize, scores: usize, target: usize, token: i32, from: i32, to: i32, heads: i32, size: i32): void {
  const bytes = size * 4, part = heads * bytes, row = 3 * part, count = to - from;
  for (let head = 0; head < heads; head++) {
    const query = qkv + token * row + head * bytes;
    const keys = qkv + from * row + part + head * bytes;
    let best = -f32.MAX_VALUE;
    for (let other = 0; other < count; other++) {
      const score = dot(query, keys + other * row, bytes);
      store<f32>(scores + other * 4, score);
      if (score > best) best = score;
    }
    const scale = f32x4.splat(1 / sqrt(f32(size)));
    for (let at = 0; at < count * 4; at += 16) {
      v128.store(scores + at, exp(f32x4.mul(f32x4.sub(v128.load(scores + at), f32x4.splat(best)), scale)));
    }
    for (let at = 0; at < bytes; at += 32) {
      average(keys + part + at, row, scores, count, target + token * part + head * bytes + at);
    }
  }
}

@inline
function dot(a: usize, b: usize, bytes: i32): f32 {
  let first = f32x4.splat(0), second = f32x4.splat(0);
  for (let at = 0; at < bytes; at += 32) {
    first = plusProduct(first, v128.load(a + at), v128.load(b + at));
    second = plusProduct(second, v128.load(a + at, 16), v128.load(b + at, 16));
  }
  return sum(f32x4.add(first, second));
}

/** The weighted mean of eight floats, over `count` rows that lie `stride` apart. */
@inline
function average(values: usize, stride: i32, weights: usize, count: i32, target: usize): void {
  let first = f32x4.splat(0), second = f32x4.splat(0), total = f32x4.splat(0);
  for (let index = 0; index < count; index++, values += stride) {
    const weight = v128.load32_splat(weights + index * 4);
    total = f32x4.add(total, weight);
    first = plusProduct(first, weight, v128.load(values));
    second = plusProduct(second, weight, v128.load(values, 16));
  }
  v128.store(target, f32x4.div(first, total));
  v128.store(target, f32x4.div(second, total), 16);
}
