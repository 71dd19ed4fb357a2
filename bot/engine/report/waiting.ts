/**
 * Which open runs wait for whom, so that nobody's list takes a read of every journal. In the state table:
 *
 *   waiting   RUN#PROMPT   who may decide it, written before the prompt is posted
 *   waiting   RUN#         the run has been read, and has no other rows
 *
 * The rows only save reading, and lapse by themselves. An open run that has none is read, and then gets them.
 */

import type { Core } from '../core.ts';
import { isSlackUser } from '../people/directory.ts';
import { copiedTo } from '../record/notices.ts';
import { type AskedPrompt, openPrompts, type Run } from '../record/run.ts';
import { type Key, openRuns } from '../record/run-index.ts';
import { loadRun } from '../record/run-log.ts';

/** An approval, a step in trouble, or a question to named people. The requester's own is left to its thread. */
export interface Wait {
  run: string;
  prompt: number;
  at: number;
  /** Who may decide it, named as in a rule. */
  names: string[];
  /** The requester. */
  user: string;
  channel: string;
  /** It is put to other people outside its channel. */
  isDirect: boolean;
}

type Stores = Pick<Core, 'state' | 'journal' | 'now'>;

const WAITING = 'waiting';
const KEPT_MS = 86_400_000;
const READ_AT_ONCE = 50;

export async function noteWaiting({ state, now }: Stores, run: Run): Promise<void> {
  const expiresAt = now() + KEPT_MS;
  await state.putAll(waitsOf(run).map((wait) => ({ ...keyOf(run.id, wait.prompt), value: wait, expiresAt })));
}

export function waitingKeys({ id, prompts }: Run): Key[] {
  return prompts.map((asked) => keyOf(id, asked.id));
}

/** All that open runs have waited for lately, oldest first. Only its journal says whether one is still open. */
export async function allWaits({ state, journal, now }: Stores): Promise<Wait[]> {
  const open = new Set<string>();
  for await (const id of openRuns(state)) open.add(id);
  const unread = new Set(open);
  const waits: Wait[] = [];
  for await (const { sk, value } of state.query<Wait | 0>(WAITING)) {
    unread.delete(sk.replace(/#.*/, ''));
    if (value && open.has(value.run)) waits.push(value);
  }

  for (const ids = [...unread]; ids.length > 0; ) {
    const runs = await Promise.all(ids.splice(0, READ_AT_ONCE).map((id) => loadRun(journal, id)));
    const rows = runs.flatMap((run): (Key & { value: Wait | 0 })[] => {
      const found = run ? waitsOf(run) : [];
      waits.push(...found);
      if (run && found.length === 0) return [{ ...keyOf(run.id), value: 0 }];
      return found.map((wait) => ({ ...keyOf(wait.run, wait.prompt), value: wait }));
    });
    await state.putAll(rows.map((row) => ({ ...row, expiresAt: now() + KEPT_MS })));
  }
  return waits.sort((a, b) => a.at - b.at);
}

function keyOf(run: string, prompt?: number): Key {
  return { pk: WAITING, sk: `${run}#${prompt ?? ''}` };
}

function waitsOf(run: Run): Wait[] {
  const { user, channel } = run.request;
  return openPrompts(run)
    .filter(({ prompt }) => prompt.kind !== 'question' || prompt.party)
    .map((asked) => ({ run: run.id, prompt: asked.id, at: asked.at, user, channel, ...decidersOf(run, asked) }));
}

function decidersOf(run: Run, asked: AskedPrompt): Pick<Wait, 'names' | 'isDirect'> {
  const { user, channel } = run.request;
  const { prompt } = asked;
  const isCopied = copiedTo(run, asked).length > 0;
  if (prompt.kind === 'question' && prompt.party) return { names: prompt.party, isDirect: isCopied };
  if (prompt.kind === 'approval' && prompt.party !== 'requester') {
    return { names: prompt.party, isDirect: isCopied || channel.startsWith('D') };
  }
  return { names: prompt.kind === 'trouble' || !isSlackUser(user) ? [user, 'admins'] : [user], isDirect: false };
}
