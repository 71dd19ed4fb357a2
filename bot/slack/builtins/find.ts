import { isSlackUser } from '../../engine/people/directory.ts';
import { SkillError, z } from '../../skill-api/index.ts';
import type { Workspace } from '../workspace.ts';
import { channelId, channelsOf, userId } from './places.ts';
import { slackBuiltin } from './slack-builtin.ts';
import { asSkillError } from './slack-faults.ts';

const MAX_FOUND = 20;

export const find = slackBuiltin('slack.find', ['workspace', 'core'], {
  version: '1.0.0',
  description:
    "Finds people and channels in Slack by name, id, title or email address. Use to get someone's id or email address.",
  not_for: 'Searching messages or documents.',
  keywords: ['who is', 'find person', 'find channel', 'email address of', 'colleague', '找人', '同事', '哪个群'],
  patterns: ['^find (?:the )?(?:person|user|colleague|channel) (?<query>.+)'],
  examples: ['find the person called Lee in Slack', '找一下销售相关的群'],
  limits: `${MAX_FOUND} of each. For full members, outside channels shared with another organisation.`,
  effect: 'none',
  max_retries: 3,
  timeout_ms: 120_000,
  input: z.object({ query: z.string().trim().min(1).describe('All or part of one name, id, title or address') }),
  output: z.object({
    people: z.array(
      z.object({ id: userId, name: z.string(), handle: z.string(), email: z.string(), title: z.string() }),
    ),
    channels: z.array(z.object({ id: channelId, name: z.string() })),
  }),

  async run({ query }, { workspace, core: { directory }, context: { user, channel } }) {
    const [person, place] = await Promise.all([directory.person(user.id), directory.channel(channel)]);
    if (place.shared || person.kind === 'guest' || person.kind === 'external') {
      throw new SkillError(403, "The company's directory is for its full members, outside shared channels.");
    }
    const words = fold(query)
      .split(/[\s@#]+/)
      .filter(Boolean);
    const matches = (entry: object): boolean => {
      const text = fold(Object.values(entry).join(' '));
      return words.every((word) => text.includes(word));
    };
    const listing = Promise.all([workspace.everyone('all'), visibleChannels(workspace, user.id, channel)]);
    const [everyone, visible] = await listing.catch(asSkillError);
    const [people, channels] = [everyone.filter(matches), visible.filter(matches)];
    const more = Math.max(people.length, channels.length) > MAX_FOUND ? ` Only the first ${MAX_FOUND} are listed.` : '';
    return {
      message: `People found: ${people.length}. Channels found: ${channels.length}.${more}`,
      data: { people: people.slice(0, MAX_FOUND), channels: channels.slice(0, MAX_FOUND) },
    };
  },
});

/** Even a private channel's name is shown only to its members, and only where nobody else reads it. */
async function visibleChannels(
  workspace: Workspace,
  user: string,
  here: string,
): Promise<{ id: string; name: string }[]> {
  const [open, own] = await Promise.all([
    workspace.publicChannels('all'),
    here.startsWith('D') && isSlackUser(user) ? channelsOf(workspace, user) : [],
  ]);
  return [...new Map([...open, ...own].map(({ id, name }) => [id, { id, name }])).values()];
}

function fold(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}
