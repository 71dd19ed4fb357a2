import { type Report, reachOf } from './report.ts';

export interface Change {
  id: string;
  change: 'added' | 'removed' | 'changed';
  gained: string[];
  lost: string[];
}

/** The versions of a skill count together, so a new version shows only what is new about it. */
export function changesBetween(earlier: Report, later: Report): Change[] {
  const [before, after] = [rightsById(earlier), rightsById(later)];
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((id) => {
    const [had, has] = [before.get(id), after.get(id)];
    const difference = { gained: without(has, had), lost: without(had, has) };
    if (!had || !has) return { id, change: has ? 'added' : 'removed', ...difference };
    return difference.gained.length + difference.lost.length > 0 ? { id, change: 'changed', ...difference } : [];
  });
}

function rightsById({ skills }: Report): Map<string, Set<string>> {
  const rights = new Map<string, Set<string>>();
  for (const entry of skills) {
    const own = [`effect: ${entry.effect}`, `permission: ${entry.permission}`, ...reachOf(entry)];
    rights.set(entry.id, new Set([...(rights.get(entry.id) ?? []), ...own]));
  }
  return rights;
}

function without(all: Set<string> = new Set(), others: Set<string> = new Set()): string[] {
  return [...all].filter((right) => !others.has(right));
}
