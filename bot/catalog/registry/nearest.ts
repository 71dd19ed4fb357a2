import { distance } from 'fastest-levenshtein';

const MAX_SUGGESTIONS = 3;
const MIN_PART_LENGTH = 4;

/** The names that a mistyped one may have meant, best first. An id without its domain counts, and last a part of a name. */
export function nearest(typed: string, names: string[]): string[] {
  const given = typed.toLowerCase();
  const editsTo = (name: string): number => {
    const edits = Math.min(distance(given, name), distance(withoutDomain(given), withoutDomain(name)) + 1);
    if (edits <= Math.max(2, withoutDomain(name).length / 3)) return edits;
    return given.length >= MIN_PART_LENGTH && name.includes(given) ? name.length : Infinity;
  };
  return names
    .map((name) => ({ name, edits: editsTo(name.toLowerCase()) }))
    .filter(({ edits }) => edits < Infinity)
    .sort((a, b) => a.edits - b.edits || a.name.localeCompare(b.name))
    .slice(0, MAX_SUGGESTIONS)
    .map(({ name }) => name);
}

function withoutDomain(id: string): string {
  return id.slice(id.indexOf('.') + 1);
}
