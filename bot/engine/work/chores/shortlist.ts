import { say, type Words } from '../../../language/line.ts';
import type { Query, Shortlist } from '../../../planner/router/router.ts';
import type { Engine } from '../../engine.ts';
import { pausedMessage } from '../../gate/guards/breakers/breakers.ts';
import { DORMANT_DAYS } from '../../governance/usage/dormancy.ts';

/** Skills that are still hidden after this many tries are cut from the list, and not replaced. */
const MAX_ROUTINGS = 3;

/**
 * The router's shortlist, without the skills that are paused or long unused. Only candidates are looked up, so the
 * cost does not grow with the catalog. If the best fit is left out, `note` says why.
 */
export async function liveShortlist(
  engine: Engine,
  run: string,
  query: Query,
): Promise<{ shortlist: Shortlist; note?: Words }> {
  const hidden = new Map<string, Words>();
  const allowed = (id: string): boolean => !hidden.has(id) && (query.allowed?.(id) ?? true);
  const hideIfDue = async ({ id }: { id: string }): Promise<void> => {
    const reason = await reasonToHide(engine, run, id, query.text);
    if (reason) hidden.set(id, reason);
  };

  let wanted: string | undefined;
  for (let count = 1; ; count++) {
    const shortlist = await engine.router().shortlist({ ...query, allowed });
    if (count === 1 && shortlist.fits) wanted = shortlist.candidates[0]?.id;
    await Promise.all(shortlist.candidates.map(hideIfDue));
    const candidates = shortlist.candidates.filter(({ id }) => allowed(id));
    if (candidates.length === shortlist.candidates.length || count === MAX_ROUTINGS) {
      const note = wanted && hidden.get(wanted);
      // The runner-up is no stand-in for the skill that was meant.
      const fits = shortlist.fits && !note && candidates[0] === shortlist.candidates[0];
      return { shortlist: { ...shortlist, candidates, fits }, note };
    }
  }
}

async function reasonToHide(engine: Engine, run: string, id: string, text: string): Promise<Words | undefined> {
  const skill = await engine.gate.chooseVersion(id, run);
  if (!skill) return undefined;
  const openUntil = await engine.breakers.openUntil(skill);
  if (openUntil) return pausedMessage(skill, openUntil - engine.now());

  const { name } = skill.manifest;
  // A name of one word may be in any request by chance.
  const isNamed = text.toLowerCase().includes(name.includes('_') ? name : id);
  if (isNamed || !(await engine.dormancy.isDormant(id))) return undefined;
  return say('note.dormant', { skill: id, days: DORMANT_DAYS });
}
