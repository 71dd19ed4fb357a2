// Four floats at a time.

@inline
export function sum(lanes: v128): f32 {
  const pairs = f32x4.add(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

function largest(lanes: v128): f32 {
  const pairs = f32x4.pmax(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return max(f32x4.extract_lane(pairs, 0), f32x4.extract_lane(pairs, 1));
}

@inline
export function plusProduct(c: v128, a: v128, b: v128): v128 {
  return f32x4.add(c, f32x4.mul(a, b));
}

/** e^x to five digits, as 2^whole * e^rest. Beyond ±60 it stays level, so that no product is subnormal and slow. */
@inline
export function exp(x: v128): v128 {
  const bounded = f32x4.pmin(f32x4.pmax(x, f32x4.splat(-60)), f32x4.splat(60));
  const whole = f32x4.nearest(f32x4.mul(bounded, f32x4.splat(Mathf.LOG2E)));
  const rest = plusProduct(bounded, whole, f32x4.splat(-Mathf.LN2));
  let series = plusProduct(f32x4.splat(1.0 / 24), rest, f32x4.splat(1.0 / 120));
  series = plusProduct(f32x4.splat(1.0 / 6), rest, series);
  series = plusProduct(f32x4.splat(0.5), rest, series);
  series = plusProduct(f32x4.splat(1), rest, series);
  series = plusProduct(f32x4.splat(1), rest, series);
  return i32x4.add(series, i32x4.shl(i32x4.trunc_sat_f32x4_s(whole), 23));
}

/** The largest size among `count` floats. */
export function peakOf(values: usize, count: i32): f32 {
  let peaks = f32x4.splat(0);
  for (let at = 0; at < count * 4; at += 16) peaks = f32x4.pmax(peaks, f32x4.abs(v128.load(values + at)));
  return largest(peaks);
}

/** Eight floats times `factor`, as 16-bit integers. */
@inline
export function rounded(values: usize, factor: f32): v128 {
  const first = f32x4.nearest(f32x4.mul(v128.load(values), f32x4.splat(factor)));
  const second = f32x4.nearest(f32x4.mul(v128.load(values, 16), f32x4.splat(factor)));
  return i16x8.narrow_i32x4_s(i32x4.trunc_sat_f32x4_s(first), i32x4.trunc_sat_f32x4_s(second));
}
