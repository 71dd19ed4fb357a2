import { list, say, type Words } from '../../language/line.ts';
import type { Core } from '../core.ts';
import { CLI_CHANNEL, isSlackUser } from '../people/directory.ts';
import type { Prompt } from '../record/events.ts';
import type { Run } from '../record/run.ts';
import type { Party } from '../rights/consent.ts';
import { expandNames, type Policy, refusalOfPerson, withWhomToAsk } from '../rights/rights.ts';

type Reach = Pick<Extract<Prompt, { kind: 'approval' }>, 'notify' | 'direct'>;

/** A large group is not all written to. The rest of it may still decide, in the thread or the App Home. */
const MAX_NOTIFIED = 20;

/**
 * Whom to tell of an approval, or why nobody could give it. Those who are in the run's channel are told there. Only if
 * none is does it leave the channel, in direct messages.
 */
export async function reachOf(core: Core, { request }: Run, party: Party): Promise<Reach | { refusal: Words }> {
  if (party === 'requester') return {};
  const { present, absent } = await peopleNamed(core, request.channel, party, request.user);
  if (present.length > 0) return { notify: present };
  if (absent.length > 0) return { notify: absent, direct: true };
  // Whoever is at the command line may give any approval.
  if (request.channel === CLI_CHANNEL) return {};
  const kind = isSlackUser(request.user) ? 'rights.noOtherApprover' : 'rights.noApprover';
  return { refusal: withWhomToAsk(await core.policy(), say(kind, { party: list('or', party) })) };
}

/** Those whom these names stand for and who can use the bot, in the channel and outside it. */
export async function peopleNamed(
  core: Core,
  channel: string,
  party: string[],
  except?: string,
): Promise<Record<'present' | 'absent', string[]>> {
  const { directory } = core;
  const [policy, readers] = await Promise.all([core.policy(), directory.readersOf(channel)]);
  // Nobody wants `members` to write to the whole workspace.
  const names = expandNames(
    policy,
    party.flatMap((name) => (name === 'members' ? [name, 'admins'] : [name])),
  );
  const lists = await Promise.all(names.map((name) => (name === 'members' ? readers : directory.idsOf(name))));
  const ids = [...new Set(lists.flatMap((list) => list ?? []))].filter((id) => id !== except);
  const inChannel = new Set(readers);
  const able = (isThere: boolean): Promise<string[]> =>
    ableAmong(
      core,
      policy,
      ids.filter((id) => inChannel.has(id) === isThere),
    );
  const [present, absent] = await Promise.all([able(true), able(false)]);
  return { present, absent };
}

async function ableAmong({ directory }: Core, policy: Policy, ids: string[]): Promise<string[]> {
  const able: string[] = [];
  for (let start = 0; start < ids.length && able.length < MAX_NOTIFIED; start += MAX_NOTIFIED) {
    const people = await Promise.all(ids.slice(start, start + MAX_NOTIFIED).map((id) => directory.person(id)));
    able.push(...people.filter((person) => !refusalOfPerson(policy, person)).map(({ id }) => id));
  }
  return able.slice(0, MAX_NOTIFIED);
}

/** The run as if it answered in this person's direct messages. */
export function addressedTo(run: Run, user: string, channel: string): Run {
  return { ...run, request: { ...run.request, user, channel, thread: undefined }, deliveries: new Map() };
}
