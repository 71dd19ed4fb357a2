/** Each kind of evidence for every skill, in catalog order. */
export type Signals = Partial<Record<keyof typeof WEIGHTS, Float32Array>> & { text: Float32Array };

/** What each signal is worth, in standard deviations of chance similarity. */
const WEIGHTS = { meaning: 1, text: 9, pattern: 4, attachment: 1, not_for: -3, thread: 0.3 };

const MIN_LENGTH = 5;
const MAX_LENGTH = 12;
/** Beyond the shortest list, a skill needs this share of the best one's strength. */
const CLOSE_SHARE = 0.7;

function weighted(signals: Signals): { name: string; weight: number; values: Float32Array }[] {
  return Object.entries(signals).flatMap(([name, values]) =>
    values ? [{ name, values, weight: WEIGHTS[name as keyof Signals] }] : [],
  );
}

/** The weighted sum of the signals. */
export function strengthsOf(signals: Signals): Float32Array {
  const strengths = new Float32Array(signals.text.length);
  for (const { weight, values } of weighted(signals)) {
    for (let skill = 0; skill < strengths.length; skill++) {
      strengths[skill] = (strengths[skill] as number) + weight * (values[skill] as number);
    }
  }
  return strengths;
}

/** What each signal added to one skill's strength. */
export function contributions(signals: Signals, skill: number): Record<string, number> {
  const parts = weighted(signals).map(({ name, weight, values }) => [name, weight * (values[skill] as number)]);
  return Object.fromEntries(parts.filter(([, part]) => part !== 0));
}

export function scoreOf(strength: number): number {
  return 1 - Math.exp(-Math.max(0, strength) / 4);
}

/** The `count` strongest of `skills`, best first. Ties keep the catalog's order. */
export function strongest(skills: number[], strengths: Float32Array, count: number): number[] {
  const best: number[] = [];
  for (const skill of skills) {
    let place = best.length;
    while (place > 0 && (strengths[best[place - 1] as number] as number) < (strengths[skill] as number)) place--;
    if (place >= count) continue;
    best.splice(place, 0, skill);
    if (best.length > count) best.pop();
  }
  return best;
}

/** A list that is short when one skill stands out, longer when many are close, and empty when nothing matches. */
export function contenders(skills: number[], strengths: Float32Array): number[] {
  const ranked = strongest(skills, strengths, MAX_LENGTH);
  const bar = CLOSE_SHARE * (strengths[ranked[0] ?? 0] as number);
  return ranked.filter((skill, place) => (strengths[skill] as number) > (place < MIN_LENGTH ? 0 : Math.max(0, bar)));
}
