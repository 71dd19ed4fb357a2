/** What one case scored, from 0 to 1, on each measure that applies to it. More is better. */
export interface Marks {
  text: string;
  marks: Record<string, number>;
  /** What the router or the model chose, for whoever reads a miss. */
  chose: string[];
}

export interface Scorecard {
  version: 1;
  routing: 'lexical' | 'hybrid';
  model?: string;
  /** The mean of each measure, in percent, over the cases to which it applies. */
  measures: Record<string, { percent: number; cases: number }>;
  cases: Marks[];
}

export function measuresOf(cases: Pick<Marks, 'marks'>[]): Scorecard['measures'] {
  const names = new Set(cases.flatMap(({ marks }) => Object.keys(marks)));
  const measures = [...names].map((name) => {
    const marks = cases.flatMap((it) => it.marks[name] ?? []);
    const total = marks.reduce((sum, mark) => sum + mark, 0);
    return [name, { percent: Math.round((1000 * total) / marks.length) / 10, cases: marks.length }];
  });
  return Object.fromEntries(measures);
}
