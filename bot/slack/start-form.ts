import type { Input } from '../catalog/registry/json-schema.ts';
import type { Named } from '../engine/steer/named-request.ts';
import { translator } from '../language/line.ts';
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
  const operations = door.as(actor);
  const [{ title, description, input }, language] = await Promise.all([operations.form(named), operations.language()]);
  const place = { channel: actor.channel, thread: actor.thread };
  const view = formModal(translator(language), title, description, input, { starts: named, place }, values);
  await workspace.client.views.open({ trigger_id: triggerId, view });
}
