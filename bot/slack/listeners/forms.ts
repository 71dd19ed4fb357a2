import type { ViewResponseAction, ViewSubmitAction } from '@slack/bolt';
import { runIdOf } from '../../engine/record/request.ts';
import type { Thread } from '../../engine/record/threads.ts';
import type { Given } from '../../engine/steer/form.ts';
import type { Named } from '../../engine/steer/named-request.ts';
import type { Steered } from '../../engine/steer/steering.ts';
import { wordsFor } from '../../errors.ts';
import { type Language, translator } from '../../language/line.ts';
import type { Edge } from '../edge.ts';
import { noticeModal, readModal } from '../modal.ts';

export async function onSubmit(edge: Edge, body: ViewSubmitAction): Promise<ViewResponseAction | undefined> {
  const { purpose, given } = readModal(body.view);
  if ('starts' in purpose) return startFromForm(edge, body, purpose.place, purpose.starts, given);
  const { run, prompt } = purpose.answers;
  const user = body.user.id;
  const operations = edge.door.as({ via: 'command', user, channel: user, isPrivate: true });
  return responseTo(body, await operations.steer(run, { do: 'fill', prompt, given }), () => operations.language(run));
}

export async function startFromForm(
  { door }: Edge,
  body: ViewSubmitAction,
  place: Thread,
  named: Named,
  { values, attachments }: Given,
): Promise<ViewResponseAction | undefined> {
  const operations = door.as({ ...place, via: 'command', user: body.user.id, isPrivate: true });
  const started = await operations
    .start({ id: runIdOf(body.view.id), files: attachments }, named, values)
    .catch((error: unknown) => ({ ok: false, message: wordsFor(error) }));
  return responseTo(body, started, operations.language);
}

/** Undefined closes the modal. Otherwise it stays, with what is wrong beside each field. */
async function responseTo(
  { view }: ViewSubmitAction,
  { ok, message, errors }: Steered,
  language: () => Promise<Language>,
): Promise<ViewResponseAction | undefined> {
  if (ok) return undefined;
  const t = translator(await language());
  if (errors && Object.keys(errors).every((field) => field in view.state.values)) {
    const worded = Object.entries(errors).map(([field, error]) => [field, t.word(error)]);
    return { response_action: 'errors', errors: Object.fromEntries(worded) };
  }
  return { response_action: 'update', view: noticeModal(t, view.title.text, message) };
}
