import type { ViewResponseAction, ViewSubmitAction } from '@slack/bolt';
import { runIdOf } from '../../engine/record/request.ts';
import { steer } from '../../engine/steer/steer.ts';
import type { Edge } from '../commands/command.ts';
import { tryToStart } from '../commands/start.ts';
import { plain } from '../markup.ts';
import { readModal } from '../modal.ts';
import { label, section } from '../render/blocks.ts';

/** Undefined closes the modal. Otherwise it stays, with what is wrong beside each field. */
export async function onSubmit(edge: Edge, { view, user }: ViewSubmitAction): Promise<ViewResponseAction | undefined> {
  const { purpose, given } = readModal(view);
  let errors: Record<string, string>;
  if ('starts' in purpose) {
    const occasion = { ...purpose.place, runId: runIdOf(view.id), via: 'command', user: user.id } as const;
    ({ errors } = await tryToStart(edge, occasion, purpose.starts, given));
  } else {
    const { run, prompt } = purpose.answers;
    const steered = await steer(edge.core, run, user.id, { do: 'fill', prompt, given });
    errors = steered.errors ?? (steered.ok ? {} : { '': steered.message });
  }

  const fields = Object.keys(errors);
  if (fields.length === 0) return undefined;
  if (fields.every((field) => field in view.state.values)) return { response_action: 'errors', errors };
  const blocks = [section(plain(Object.values(errors).join('\n')))];
  return { response_action: 'update', view: { type: 'modal', title: label(view.title.text, 24), blocks } };
}
