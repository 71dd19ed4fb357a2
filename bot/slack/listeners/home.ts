import type { KnownBlock } from '@slack/types';
import type { Core } from '../../engine/core.ts';
import type { Person } from '../../engine/people/directory.ts';
import { listRuns } from '../../engine/record/list-runs.ts';
import { openPrompts } from '../../engine/record/run.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import type { Surface } from '../../engine/report/surface.ts';
import { allWaits, type Wait } from '../../engine/report/waiting.ts';
import { offeredTo } from '../../engine/rights/offered.ts';
import { isAmong, type Policy, refusalOfPerson } from '../../engine/rights/rights.ts';
import { refusalToDecide } from '../../engine/steer/who-may.ts';
import { viewOfSchedule } from '../../operations/triggers/schedule-view.ts';
import { allSchedules } from '../../operations/triggers/schedules.ts';
import type { Edge } from '../commands/command.ts';
import { plainMessage } from '../render/blocks.ts';
import { type Home, renderHome } from '../render/home.ts';
import type { Workspace } from '../workspace.ts';

const RUNS_LISTED = 10;
const READ_AT_ONCE = 50;

/** Never throws: a page that is not drawn is no reason for Slack to send the event again, or to fail a click. */
export async function publishHome(edge: Edge, user: string): Promise<void> {
  const { core, workspace } = edge;
  const blocks = await blocksFor(edge, user).catch((err: unknown) => {
    core.log.error({ err, user }, 'The App Home could not be read');
    return plainMessage('I could not load this page. Open it again in a moment.').blocks;
  });
  await workspace.client.views
    .publish({ user_id: user, view: { type: 'home', blocks } })
    .catch((err: unknown) => core.log.warn({ err, user }, 'The App Home was not published'));
}

/**
 * What is started from the App Home goes on in direct messages, after the form has closed. So the page is drawn again
 * as such a run shows its receipt, asks and ends.
 */
export function refreshingHome(surface: Surface, edge: Edge): Surface {
  return {
    download: surface.download.bind(surface),
    refresh: surface.refresh.bind(surface),
    async deliver(run, notice, maybeSent) {
      const posted = await surface.deliver(run, notice, maybeSent);
      const { via, user, channel } = run.request;
      const isNews = ['receipt', 'prompt', 'final_receipt'].includes(notice.kind);
      if (isNews && via === 'command' && channel.startsWith('D')) await publishHome(edge, user);
      return posted;
    },
  };
}

async function blocksFor({ core, workspace }: Edge, user: string): Promise<KnownBlock[]> {
  const [person, policy] = await Promise.all([core.directory.person(user), core.policy()]);
  const refusal = refusalOfPerson(policy, person);
  if (refusal) return plainMessage(refusal).blocks;

  const [joined, waits, runs, schedules] = await Promise.all([
    channelsOf(workspace, user),
    allWaits(core),
    listRuns(core, { user }, RUNS_LISTED),
    allSchedules(core.state),
  ]);
  // Slack does not list a person's direct messages to a bot, but nobody can leave one that they have spoken in.
  const isVisible = (it: { user: string; channel: string }): boolean =>
    joined.has(it.channel) || (it.user === user && it.channel.startsWith('D'));
  const own = schedules.filter((schedule) => schedule.user === user && isVisible(schedule));
  const theirs = waits.filter((wait) => (wait.isDirect || isVisible(wait)) && isAmong(policy, person, wait.names));
  return renderHome({
    // What is started here goes on in direct messages, so no channel's rules apply.
    ...offeredTo(core.catalog(), policy, { person, channel: { id: user, shared: false } }),
    ...(await stillWaiting(core, policy, person, theirs)),
    runs: runs.filter(isVisible),
    schedules: await Promise.all(own.map((schedule) => viewOfSchedule(core, schedule))),
  });
}

/** Reads the oldest of these, until there are more than a page can show. */
async function stillWaiting(
  core: Core,
  policy: Policy,
  person: Person,
  waits: Wait[],
): Promise<Pick<Home, 'waiting' | 'unread'>> {
  const waiting: Home['waiting'] = [];
  const read = async (wait: Wait): Promise<Home['waiting']> => {
    const run = await loadRun(core.journal, wait.run);
    const asked = run && openPrompts(run).find(({ id }) => id === wait.prompt);
    if (!run || !asked || (asked.prompt.kind !== 'trouble' && asked.prompt.expiresAt <= core.now())) return [];
    return refusalToDecide(policy, person, run, asked.prompt) ? [] : [{ run, asked, isDirect: wait.isDirect }];
  };
  let next = 0;
  for (; next < waits.length && waiting.length < READ_AT_ONCE; next += READ_AT_ONCE) {
    waiting.push(...(await Promise.all(waits.slice(next, next + READ_AT_ONCE).map(read))).flat());
  }
  return { waiting, unread: waits.slice(next).length };
}

async function channelsOf({ client }: Workspace, user: string): Promise<Set<string>> {
  const ids = new Set<string>();
  const options = { user, types: 'public_channel,private_channel,mpim', limit: 999 };
  for await (const page of client.paginate('users.conversations', options)) {
    for (const { id } of (page as { channels?: { id: string }[] }).channels ?? []) ids.add(id);
  }
  return ids;
}
