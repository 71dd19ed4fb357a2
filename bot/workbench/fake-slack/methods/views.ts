import { ApiError } from '../api-error.ts';
import { acceptView } from '../block-limits.ts';
import { newId } from '../ids.ts';
import type { View } from '../model.ts';
import type { Site } from '../site.ts';
import { wireView } from '../wire.ts';
import { knownUser, type Methods } from './method.ts';

const MODAL_STACK = 3;

export const isModalOf =
  (user: string) =>
  (view: View): boolean =>
    view.user === user && view.type === 'modal';

export function replaceView(
  { workspace }: Site,
  { id, user, type }: Pick<View, 'id' | 'user' | 'type'>,
  raw: unknown,
): View {
  return workspace.show({ ...acceptView(raw, type), id, user, hash: workspace.nextTs() });
}

export function pushModal(site: Site, user: string, raw: unknown): View {
  if (site.workspace.views.filter(isModalOf(user)).length >= MODAL_STACK) throw new ApiError('push_limit_reached');
  return replaceView(site, { id: newId('V'), user, type: 'modal' }, raw);
}

export const viewMethods: Methods = {
  'views.open': {
    tier: 4,
    run(site, args) {
      const content = acceptView(args.view, 'modal');
      const user = site.tickets.spendTrigger(args.trigger_id ?? '', site.settings.triggerLifeMs);
      site.workspace.hide(isModalOf(user));
      return { view: wireView(pushModal(site, user, content)) };
    },
  },
  'views.push': {
    tier: 4,
    run(site, args) {
      const user = site.tickets.spendTrigger(args.trigger_id ?? '', site.settings.triggerLifeMs);
      return { view: wireView(pushModal(site, user, args.view)) };
    },
  },
  'views.update': {
    tier: 4,
    run(site, args) {
      const current = site.workspace.views.find((view) =>
        args.external_id ? view.external_id === args.external_id : view.id === args.view_id,
      );
      if (!current) throw new ApiError('not_found');
      if (args.hash && args.hash !== current.hash) throw new ApiError('hash_conflict');
      return { view: wireView(replaceView(site, current, args.view)) };
    },
  },
  'views.publish': {
    tier: 4,
    run(site, args) {
      const user = knownUser(site, args.user_id).id;
      return { view: wireView(replaceView(site, { id: `V${user.slice(1)}`, user, type: 'home' }, args.view)) };
    },
  },
};
