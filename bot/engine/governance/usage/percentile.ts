/** By nearest rank, so it is always a value that was seen, rounded. Undefined for no values. */
export function percentile(values: number[], percent: number): number | undefined {
  const value = values.toSorted((a, b) => a - b)[Math.ceil((percent * values.length) / 100) - 1];
  return value === undefined ? undefined : Math.round(value);
}
