import { closest, distance } from 'fastest-levenshtein';

const MAX_LISTED = 20;

/** A sentence that offers the name that was probably meant, or else the choices. */
export function suggestion(typed: string, known: string[]): string {
  if (known.length === 0) return 'There are none.';
  const nearest = closest(typed, known);
  const allowedEdits = Math.max(2, nearest.length / 3);
  if (distance(typed.toLowerCase(), nearest.toLowerCase()) <= allowedEdits) return `Did you mean ${nearest}?`;
  return `There are: ${known.slice(0, MAX_LISTED).join(', ')}${known.length > MAX_LISTED ? ' and more' : ''}.`;
}
