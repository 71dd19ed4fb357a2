import { readFile, writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { messageOf, UsageError } from '../../errors.ts';
import { measuresOf, type Scorecard } from './scorecard.ts';

const baselineSchema = z.object({
  version: z.literal(1),
  routing: z.string(),
  model: z.string().optional(),
  cases: z.array(z.object({ text: z.string(), marks: z.record(z.string(), z.number()) })),
});

export type Baseline = z.output<typeof baselineSchema>;

export interface Regression {
  measure: string;
  was: number;
  now: number;
  /** The requests that score less than they did. */
  texts: string[];
}

export async function readBaseline(path: string): Promise<Baseline> {
  try {
    return baselineSchema.parse(JSON.parse(new TextDecoder().decode(await readFile(path))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'it is not one that this version wrote' : messageOf(error);
    throw new UsageError(`Cannot read the baseline ${path}: ${cause}. Write one with --save-baseline.`);
  }
}

export async function saveBaseline(path: string, { version, routing, model, cases }: Scorecard): Promise<void> {
  const baseline: Baseline = { version, routing, model, cases: cases.map(({ text, marks }) => ({ text, marks })) };
  try {
    await writeFile(path, `${JSON.stringify(baseline, null, 2)}\n`);
  } catch (error) {
    throw new UsageError(
      `Cannot write the baseline ${path}: ${messageOf(error)}. Give a path in a folder that exists.`,
    );
  }
}

/** Compares only the cases that both have, so that a new case neither causes a regression nor hides one. */
export function regressionsFrom(baseline: Baseline, card: Scorecard, tolerancePoints: number): Regression[] {
  if (baseline.routing !== card.routing || Boolean(baseline.model) !== Boolean(card.model)) {
    const setup = ({ routing, model }: Baseline): string => `${routing} routing and ${model ?? 'no model'}`;
    throw new UsageError(
      `The baseline had ${setup(baseline)}, but this run has ${setup(card)}. Match it, or save a new one.`,
    );
  }
  const [earlier, current] = [keyed(baseline), keyed(card)];
  if (![...current.keys()].some((key) => earlier.has(key))) {
    throw new UsageError('The baseline has none of these cases. Give the right file, or save a new one.');
  }
  return Object.keys(card.measures).flatMap((measure) => {
    const shared = [...current].flatMap(([key, { text, marks }]) => {
      const [was, now] = [earlier.get(key)?.marks[measure], marks[measure]];
      return was === undefined || now === undefined ? [] : [{ text, marks: { was, now } }];
    });
    const { was, now } = measuresOf(shared);
    const lostPoints = (100 * shared.reduce((sum, { marks }) => sum + marks.was - marks.now, 0)) / shared.length;
    if (!was || !now || lostPoints <= tolerancePoints + 1e-9) return [];
    const texts = shared.filter(({ marks }) => marks.now < marks.was).map(({ text }) => text);
    return [{ measure, was: was.percent, now: now.percent, texts }];
  });
}

/** Cases that differ only in their files or labels share a text, and are told apart by their order. */
function keyed({ cases }: Baseline): Map<string, Baseline['cases'][number]> {
  const counts = new Map<string, number>();
  return new Map(
    cases.map((it) => {
      counts.set(it.text, (counts.get(it.text) ?? 0) + 1);
      return [`${counts.get(it.text)} ${it.text}`, it];
    }),
  );
}
