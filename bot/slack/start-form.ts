import type { Input } from '../catalog/registry/json-schema.ts';
import type { Named } from '../engine/steer/named-request.ts';
import type { Actor } from '../operations/actor.ts';
import type { Edge } from './edge.ts';
import { formModal } from './modal.ts';

export async function openStartForm(
  { door, workspace }: Edge,
  actor: Actor,
  triggerId: string,
  named: Named,
  values?: Input,
): Promise<undefined> {
  const { title, description, input } = await door.as(actor).form(named);
  const place = { channel: actor.channel, thread: actor.thread };
  const view = formModal(title, description, input, { starts: named, place }, values);
  await workspace.client.views.open({ trigger_id: triggerId, view });
}
