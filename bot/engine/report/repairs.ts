import type { Repair } from '../../catalog/arguments/repair.ts';
import { asText } from '../../catalog/templates/expressions.ts';
import { type Language, say, word } from '../../language/line.ts';
import { clip } from '../../planner/summary.ts';
import type { Run } from '../record/run.ts';

const MAX_CHARACTERS = 60;

/** Each place where a name or a value was taken for something other than what was written, as a line of plain text. */
export function repairsOf({ request, rounds, prompts }: Run, language: Language = 'en'): string[] {
  const repairs = [
    ...(request.repairs ?? []),
    ...rounds.flatMap(({ nominations }) => nominations.flatMap((nomination) => nomination.repairs)),
    ...prompts.flatMap(({ answer }) => answer?.repairs ?? []),
  ];
  const show = (value: unknown): string => clip(asText(value), MAX_CHARACTERS);
  const lines = repairs.filter(changesWording).map(({ parameter, kind, from, to }) => {
    const label = kind === 'name' || kind === 'alias' ? '' : `${parameter} `;
    return word(say('receipt.repair', { label, from: show(from), to: show(to) }), language);
  });
  return [...new Set(lines)];
}

/** A default fills a gap, and `"5"` for 5 reads the same. */
export function changesWording({ kind, from, to }: Repair): boolean {
  const compact = (value: unknown): string => asText(value).replace(/\s/g, '');
  const isSame =
    kind === 'type' && [to, ...(Array.isArray(to) && to.length === 1 ? to : [])].map(compact).includes(compact(from));
  return kind !== 'default' && kind !== 'absent' && !isSame;
}
