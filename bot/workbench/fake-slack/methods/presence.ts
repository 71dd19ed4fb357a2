import { ApiError } from '../api-error.ts';
import type { Site } from '../site.ts';
import { existing } from './chat.ts';
import type { Args, Methods } from './method.ts';

const STATUSES = ['processing', 'active', 'suspended', 'closed'];

/** The ways in which a bot shows that it is working. */
export const presenceMethods: Methods = {
  'reactions.add': { tier: 3, scope: 'reactions:write', run: (site, args) => react(site, args, true) },
  'reactions.remove': { tier: 2, scope: 'reactions:write', run: (site, args) => react(site, args, false) },
  'assistant.threads.setStatus': {
    tier: 'special',
    scope: 'chat:write',
    run: (site, args) => ({ ok: Boolean(existing(site, args.channel_id, args.thread_ts)) }),
  },
  'agents.sessions.setStatus': {
    tier: 3,
    scope: 'chat:write',
    run(site, args) {
      // Declaring an app as an agent gives it this scope.
      if (!site.settings.scopes.has('assistant:write')) throw new ApiError('not_authorized');
      if (!STATUSES.includes(String(args.status))) throw new ApiError('invalid_status');
      existing(site, args.channel_id, args.thread_ts);
      return { status: args.status };
    },
  },
};

function react(site: Site, args: Args, adds: boolean): Record<string, never> {
  const message = existing(site, args.channel, String(args.timestamp));
  const { reactions = [] } = message;
  const name = String(args.name);
  if (reactions.includes(name) === adds) throw new ApiError(adds ? 'already_reacted' : 'no_reaction');
  const changed = adds ? [...reactions, name] : reactions.filter((it) => it !== name);
  site.workspace.revise(message, { reactions: changed.length > 0 ? changed : undefined });
  return {};
}
