import { type GrantView, grantsOf } from '../engine/connections/grants.ts';
import { inGroups } from '../engine/people/directory.ts';
import { changeNotes, type Note, notesOf } from '../engine/people/notes.ts';
import { listRuns } from '../engine/record/list-runs.ts';
import { type AskedPrompt, openPrompts, type Run } from '../engine/record/run.ts';
import type { RunSummary } from '../engine/record/run-index.ts';
import { loadRun } from '../engine/record/run-log.ts';
import { allWaits, type Wait } from '../engine/report/waiting.ts';
import { offeredTo } from '../engine/rights/offered.ts';
import { isAdmin, isAmong } from '../engine/rights/rights.ts';
import { refusalToDecide } from '../engine/steer/who-may.ts';
import { UsageError } from '../errors.ts';
import { type Acting, standingOf } from './actor.ts';
import type { Offer } from './offering.ts';
import { type Spending, spending } from './spending.ts';
import { type ScheduleView, viewOfSchedule } from './triggers/schedule-view.ts';
import { allSchedules } from './triggers/schedules.ts';

/** All of it is for one person's eyes. */
export interface Overview extends Offer {
  /** Oldest first. `isDirect` marks a prompt whose thread the person may not be able to read. */
  waiting: { run: Run; asked: AskedPrompt; isDirect: boolean }[];
  /** How many more may wait, which were not read as there is no room for them. */
  unread: number;
  runs: RunSummary[];
  schedules: ScheduleView[];
  notes: Note[];
  connections: GrantView[];
  /** For an admin: everyone's, over the last week. */
  spending?: Spending;
}

const SIX_DAYS_MS = 6 * 86_400_000;
const RUNS_LISTED = 10;
const READ_AT_ONCE = 50;

/** What waits for the actor, and what is theirs, less what lies in channels that they are no longer in. */
export async function overview(acting: Acting, joinedChannels: () => Promise<Set<string>>): Promise<Overview> {
  const { core } = acting;
  const { user } = acting.actor;
  const { person: actor, policy, refusal } = await standingOf(acting);
  if (refusal) throw new UsageError(refusal);

  const weekStart = new Date(core.now() - SIX_DAYS_MS).toISOString().slice(0, 10);
  const [joined, waits, runs, schedules, notes, connections, spent] = await Promise.all([
    joinedChannels(),
    allWaits(core),
    listRuns(core, { user }, RUNS_LISTED),
    allSchedules(core.state),
    notesOf(core.state, user),
    grantsOf(core, user),
    isAdmin(policy, actor) ? spending(acting, weekStart) : undefined,
  ]);
  const person = await inGroups(
    core.directory,
    actor,
    waits.flatMap(({ names }) => names),
  );
  // Slack does not list a person's direct messages to a bot, but nobody can leave one that they have spoken in.
  const isVisible = (it: { user: string; channel: string }): boolean =>
    joined.has(it.channel) || (it.user === user && it.channel.startsWith('D'));
  const own = schedules.filter((schedule) => schedule.user === user && isVisible(schedule));
  const theirs = waits.filter((wait) => (wait.isDirect || isVisible(wait)) && isAmong(policy, person, wait.names));

  const ifStillOpen = async (wait: Wait): Promise<Overview['waiting']> => {
    const run = await loadRun(core.journal, wait.run);
    const asked = run && openPrompts(run).find(({ id }) => id === wait.prompt);
    if (!run || !asked || (asked.prompt.kind !== 'trouble' && asked.prompt.expiresAt <= core.now())) return [];
    return refusalToDecide(policy, person, run, asked.prompt) ? [] : [{ run, asked, isDirect: wait.isDirect }];
  };
  const waiting: Overview['waiting'] = [];
  while (theirs.length > 0 && waiting.length < READ_AT_ONCE)
    waiting.push(...(await Promise.all(theirs.splice(0, READ_AT_ONCE).map(ifStillOpen))).flat());

  return {
    // What is started from here goes on in direct messages, so no channel's rules apply.
    ...offeredTo(core.catalog(), policy, { person, channel: { id: user, shared: false } }),
    notes,
    connections,
    waiting,
    unread: theirs.length,
    spending: spent,
    runs: runs.filter(isVisible),
    schedules: await Promise.all(own.map((schedule) => viewOfSchedule(core, schedule))),
  };
}

/** Deletes one of the actor's own notes. */
export async function forgetNote({ core, actor }: Acting, id: string): Promise<void> {
  await changeNotes(core.state, actor.user, (notes) => notes.filter((note) => note.id !== id));
}
