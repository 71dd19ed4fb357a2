import type { Router, Shortlist } from '../../planner/router/router.ts';
import type { Case } from './cases.ts';

/** Recall is the share of a case's skills that are among the candidates. */
export async function scoreRouting(router: Router, it: Case, shortlist: Shortlist): Promise<Record<string, number>> {
  if (it.skills.length === 0) return { out_of_scope_recognised: Number(!shortlist.fits) };
  const ranked = await router.shortlist({ text: it.text, attachments: it.files, top: 5 });
  const recall = ({ candidates }: Shortlist, top?: number): number =>
    it.skills.filter((skill) => candidates.slice(0, top).some(({ id }) => id === skill)).length / it.skills.length;
  return {
    recall_at_1: recall(ranked, 1),
    recall_at_3: recall(ranked, 3),
    recall_at_5: recall(ranked, 5),
    shortlist_recall: recall(shortlist),
    in_scope_kept: Number(shortlist.fits),
  };
}
