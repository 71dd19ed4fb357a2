import { isSlackUser } from '../../engine/people/directory.ts';
import { messageOf } from '../../errors.ts';
import { SkillError, z } from '../../skill-api/index.ts';
import type { CallContext } from '../../skill-api/protocol.ts';
import { describeRefusal } from '../faults.ts';
import { patiently, WHOLE_WINDOW_MS } from '../pacing.ts';
import { slackErrorOf, unless, type Workspace } from '../workspace.ts';
import { channelId, ownChannel, userId } from './places.ts';
import { slackBuiltin } from './slack-builtin.ts';
import { asSkillError } from './slack-faults.ts';

const INVITED_AT_ONCE = 100;
const IN_ALREADY = ['already_in_channel', 'cant_invite_self'];

const people = z.array(z.string().min(1)).max(100).describe('User ids, email addresses or @user-groups');

export const createChannel = slackBuiltin('slack.create_channel', ['workspace'], {
  version: '1.0.0',
  description: 'Creates a Slack channel, with you and anyone you name in it. Use for an incident or a project.',
  not_for: 'Adding people to a channel that exists: use invite.',
  keywords: ['create channel', 'new channel', 'open a channel', 'war room', '建群', '拉群', '创建频道'],
  patterns: ['^(?:create|open|make) (?:a |the )?channel (?:called |named )?(?<name>#?[\\w-]+)$'],
  examples: ['create a channel called inc-checkout', '建个群讨论这次故障，把相关同事拉进来'],
  limits: 'For full members. An undo archives the channel, and its name stays taken.',
  effect: 'reversible',
  destinations: ['invite'],
  timeout_ms: 120_000,
  input: z.object({
    name: z
      .string()
      .max(200)
      .regex(/[\p{L}\p{N}]/u)
      .describe('What Slack does not take in a name becomes a hyphen'),
    invite: people.default([]),
    topic: z.string().max(250).optional(),
    private: z.boolean().default(false),
  }),
  output: z.object({
    channel: channelId.meta({ 'x-slack': 'channel', 'x-made': true }),
    name: z.string(),
    invited: z.array(userId),
  }),

  async run(input, { workspace, context }) {
    const { conversations } = workspace.client;
    const own = isSlackUser(context.user.id) ? [context.user.id] : [];
    const invited = await inviteesOf(workspace, [...own, ...input.invite], context);
    const name = input.name
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_-]+/gu, ' ')
      .trim()
      .replaceAll(' ', '-')
      .slice(0, 80);
    const made = await conversations
      .create({ name, is_private: input.private })
      .catch(unless('name_taken'))
      .catch(asSkillError);
    const channel = made?.channel?.id;
    if (!channel) throw new SkillError(409, `The name #${name} is taken, perhaps by an archived or private channel.`);

    // The channel exists now, so what follows is reported and does not fail the step, which would lose its undo.
    const faultOf = (doing: (() => Promise<unknown>) | false, what: string): Promise<string> | string =>
      doing
        ? patiently(doing, WHOLE_WINDOW_MS).then(
            () => '',
            (error) => ` ${what}. ${slackErrorOf(error) ? describeRefusal(error) : messageOf(error)}`,
          )
        : '';
    const topic = input.topic?.replaceAll('<', '‹');
    const [uninvited, untitled] = await Promise.all([
      faultOf(invited.length > 0 && (() => addTo(workspace, channel, invited)), 'Not everyone was invited'),
      faultOf(topic !== undefined && (() => conversations.setTopic({ channel, topic })), 'Its topic was not set'),
    ]);
    return {
      message: `Created #${name}.${uninvited}${untitled}`,
      data: { channel, name, invited: uninvited ? [] : invited },
    };
  },

  async undo(_, { channel, name }, { workspace }) {
    await workspace.client.conversations.archive({ channel }).catch(unless('already_archived')).catch(asSkillError);
    return `Archived #${name}.`;
  },
});

export const invite = slackBuiltin('slack.invite', ['workspace'], {
  version: '1.0.0',
  description: 'Invites people to a Slack channel that you are in.',
  not_for: 'Making a new channel: use create_channel.',
  keywords: ['invite', 'add to channel', '邀请', '拉进群'],
  examples: ['invite the on-call engineer to #inc-checkout', '把小组成员拉进 #ops'],
  limits: 'For full members. Those who are invited can read all that the channel holds.',
  effect: 'irreversible',
  idempotent: true,
  destinations: ['channel', 'people'],
  max_retries: 3,
  input: z.object({ channel: z.string().min(1).describe('A channel id or a #channel'), people: people.min(1) }),
  output: z.object({ channel: channelId, invited: z.array(userId) }),

  async run(input, { workspace, context }) {
    const invited = await inviteesOf(workspace, input.people, context);
    const channel = await ownChannel(workspace, input.channel, context.user.id);
    await addTo(workspace, channel, invited).catch(asSkillError);
    return { message: `Invited ${invited.join(', ')} to ${input.channel}.`, data: { channel, invited } };
  },
});

/** Slack lets no guest make a channel or invite to one, and the bot does not do it for them. */
async function inviteesOf(workspace: Workspace, names: string[], { user }: CallContext): Promise<string[]> {
  if (isSlackUser(user.id) && (await workspace.person(user.id).catch(asSkillError)).kind !== 'member') {
    throw new SkillError(403, 'Only full members can make a channel or invite people.');
  }
  const found = await Promise.all(names.map((name) => workspace.idsOf(name))).catch(asSkillError);
  const unknown = names.filter((_, at) => !found[at]);
  if (unknown.length > 0)
    throw new SkillError(404, `Nobody here is ${unknown.join(' or ')}. Give an id, an address or a @user-group.`);
  return [...new Set(found.flatMap((ids) => ids ?? []))];
}

/** With `force`, someone who is in already does not keep the others out. */
async function addTo(workspace: Workspace, channel: string, users: string[]): Promise<void> {
  const refused: { user?: string; error?: string }[] = [];
  for (let start = 0; start < users.length; start += INVITED_AT_ONCE) {
    const some = users.slice(start, start + INVITED_AT_ONCE).join(',');
    const inviting = workspace.client.conversations.invite({ channel, users: some, force: true });
    const { errors = [] } = (await inviting.catch(unless(...IN_ALREADY))) ?? {};
    refused.push(...errors.filter(({ error = '' }) => !IN_ALREADY.includes(error)));
  }
  if (refused.length > 0)
    throw new SkillError(422, `Slack would not invite ${refused.map((it) => `${it.user} (${it.error})`).join(', ')}.`);
}
