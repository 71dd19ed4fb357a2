import { say, type Words } from '../../language/line.ts';
import { nearest } from '../registry/nearest.ts';

const MAX_LISTED = 20;

/** A sentence that offers the name that was probably meant, or else the choices. */
export function suggestion(typed: string, known: string[]): Words {
  if (known.length === 0) return say('catalog.noneKnown');
  const [meant] = nearest(typed, known);
  if (meant) return say('catalog.didYouMean', { meant });
  return say('catalog.thereAre', { known: known.slice(0, MAX_LISTED), more: known.slice(MAX_LISTED).length });
}
