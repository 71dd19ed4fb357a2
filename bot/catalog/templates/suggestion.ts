import { nearest } from '../registry/nearest.ts';

const MAX_LISTED = 20;

/** A sentence that offers the name that was probably meant, or else the choices. */
export function suggestion(typed: string, known: string[]): string {
  if (known.length === 0) return 'There are none.';
  const [meant] = nearest(typed, known);
  if (meant) return `Did you mean ${meant}?`;
  return `There are: ${known.slice(0, MAX_LISTED).join(', ')}${known.length > MAX_LISTED ? ' and more' : ''}.`;
}
