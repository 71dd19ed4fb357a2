import { z } from 'zod';
import { type Delivery, isAcknowledged } from './delivery.ts';
import { type FormValues, fillForm } from './form-state.ts';
import { interaction, type Sent } from './interactions.ts';
import { isModalOf, pushModal, replaceView } from './methods/views.ts';
import type { UserRef, View } from './model.ts';
import type { Site } from './site.ts';
import { wireView } from './wire.ts';

export interface Submission {
  user?: UserRef;
  /** Default: the user's topmost modal. */
  view?: Pick<View, 'id'>;
  values?: FormValues;
}

/** `errors` are by block id, from the app or, with status 0, from the checks that Slack makes before it sends. */
export type Submitted = Sent & { errors: Record<string, string> };

const responseAction = z
  .object({
    response_action: z.enum(['errors', 'update', 'push', 'clear']).optional(),
    errors: z.record(z.string(), z.string()).default({}),
    view: z.unknown().optional(),
  })
  .catch({ errors: {} });

export async function submit(site: Site, delivery: Delivery, given: Submission): Promise<Submitted> {
  const { workspace } = site;
  const view = openModal(site, given);
  const form = await fillForm(site, view, given.values ?? {});
  const base = interaction(site, 'view_submission', workspace.user(given.user ?? view.user));
  const payload = { ...base, view: wireView(view, form.values), response_urls: [] };
  if (Object.keys(form.errors).length > 0)
    return { status: 0, body: 'the form is incomplete', payload, errors: form.errors };

  const ack = await delivery.send(payload);
  if (!isAcknowledged(ack)) return { ...ack, payload, errors: {} };
  const reply = responseAction.parse(ack.body);
  if (reply.response_action === 'update') replaceView(site, view, reply.view);
  if (reply.response_action === 'push') pushModal(site, view.user, reply.view);
  if (reply.response_action === 'clear') workspace.hide(isModalOf(view.user));
  if (reply.response_action === undefined) workspace.hide(({ id }) => id === view.id);
  return { ...ack, payload, errors: reply.errors };
}

/** Closes a modal without submitting it. */
export async function dismiss(site: Site, delivery: Delivery, given: Omit<Submission, 'values'>): Promise<void> {
  const view = openModal(site, given);
  site.workspace.hide(({ id }) => id === view.id);
  if (!view.notify_on_close) return;
  const base = interaction(site, 'view_closed', site.workspace.user(view.user));
  await delivery.send({ ...base, view: wireView(view), is_cleared: false });
}

function openModal({ workspace }: Site, { user = 'member', view }: Submission): View {
  const open = workspace.views.findLast(view ? ({ id }) => id === view.id : isModalOf(workspace.user(user).id));
  if (!open) throw new Error('That form is not open.');
  return open;
}
