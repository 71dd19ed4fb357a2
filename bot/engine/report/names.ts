import type { Directory } from '../people/directory.ts';

/** What may be the id of a person or a channel. Its digit tells it from a word in capitals. */
export const SLACK_ID = /\b(?=[A-Z]*\d)[UWCG][A-Z0-9]{4,20}\b/g;

/** Each may be a call to Slack. */
const MAX_NAMES = 50;

/** `Ann Lee` or `#ops`, by id. An id that cannot be looked up has none, and holds nothing up. */
export async function namesOf(directory: Directory, ids: string[], here: string): Promise<Record<string, string>> {
  const named = [...new Set(ids)].slice(0, MAX_NAMES).map(async (id) => {
    const name = await directory.nameOf(id, here).catch(() => undefined);
    return name ? [[id, name.replace(/^@(.*?)(?: \([^()]*\))?$/s, '$1')]] : [];
  });
  return Object.fromEntries((await Promise.all(named)).flat());
}
