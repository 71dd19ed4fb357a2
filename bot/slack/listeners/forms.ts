import type { ViewResponseAction, ViewSubmitAction } from '@slack/bolt';
import { runIdOf } from '../../engine/record/request.ts';
import type { Thread } from '../../engine/record/threads.ts';
import type { Given } from '../../engine/steer/form.ts';
import type { Named } from '../../engine/steer/named-request.ts';
import type { Steered } from '../../engine/steer/steering.ts';
import { wordsFor } from '../../errors.ts';
import type { Edge } from '../edge.ts';
import { readModal } from '../modal.ts';
import { label, plainMessage } from '../render/blocks.ts';

export async function onSubmit(edge: Edge, body: ViewSubmitAction): Promise<ViewResponseAction | undefined> {
  const { purpose, given } = readModal(body.view);
  if ('starts' in purpose) return startFromForm(edge, body, purpose.place, purpose.starts, given);
  const { run, prompt } = purpose.answers;
  const user = body.user.id;
  const operations = edge.door.as({ via: 'command', user, channel: user, isPrivate: true });
  return responseTo(body, await operations.steer(run, { do: 'fill', prompt, given }));
}

export async function startFromForm(
  { door }: Edge,
  body: ViewSubmitAction,
  place: Thread,
  named: Named,
  { values, attachments }: Given,
): Promise<ViewResponseAction | undefined> {
  const started = await door
    .as({ ...place, via: 'command', user: body.user.id, isPrivate: true })
    .start({ id: runIdOf(body.view.id), files: attachments }, named, values)
    .catch((error: unknown) => ({ ok: false, message: wordsFor(error) }));
  return responseTo(body, started);
}

/** Undefined closes the modal. Otherwise it stays, with what is wrong beside each field. */
function responseTo({ view }: ViewSubmitAction, { ok, message, errors }: Steered): ViewResponseAction | undefined {
  if (ok) return undefined;
  if (errors && Object.keys(errors).every((field) => field in view.state.values))
    return { response_action: 'errors', errors };
  const [title, close] = [label(view.title.text, 24), label('Close', 24)];
  return { response_action: 'update', view: { type: 'modal', title, close, blocks: plainMessage(message).blocks } };
}
