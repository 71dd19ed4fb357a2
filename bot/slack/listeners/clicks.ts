import type { BlockButtonAction } from '@slack/bolt';
import { runIdOf } from '../../engine/record/request.ts';
import type { Steering } from '../../engine/steer/steering.ts';
import { wordsFor } from '../../errors.ts';
import { type Translate, translator } from '../../language/line.ts';
import type { Actor } from '../../operations/actor.ts';
import type { Operations } from '../../operations/front-door.ts';
import { connectForm } from '../connect-form.ts';
import type { Edge } from '../edge.ts';
import { wordsForBusy } from '../faults.ts';
import { formModal } from '../modal.ts';
import { type Click, plainMessage, type Rendered } from '../render/blocks.ts';
import { renderWhy } from '../render/listings.ts';
import { sendSaved } from '../saved-template.ts';
import { openStartForm } from '../start-form.ts';

interface Clicked
  extends Required<Pick<Click, 'run' | 'prompt' | 'step'>>,
    Pick<Click, 'starts' | 'values' | 'note' | 'connection'> {
  t: Translate;
  actor: Actor;
  operations: Operations;
  triggerId: string;
}

type Handler = (edge: Edge, clicked: Clicked) => Promise<Rendered | undefined>;

const HANDLERS: Record<string, Handler> = {
  approve: steering(({ prompt }) => ({ do: 'approve', prompt })),
  decline: steering(({ prompt }) => ({ do: 'decline', prompt })),
  run_reading: steering(({ prompt }) => ({ do: 'reply', prompt, text: 'yes', attachments: [] })),
  choose: steering(({ prompt, values = {} }) => ({ do: 'fill', prompt, given: { values, attachments: [] } })),
  retry: steering(({ prompt, step }) => ({ do: 'retry', prompt, step })),
  skip: steering(({ prompt, step }) => ({ do: 'skip', prompt, step })),
  skip_failed: steering(({ step }) => ({ do: 'skip', step })),
  settle: steering(({ prompt, step }) => ({ do: 'settle', prompt, step })),
  resume: steering(() => ({ do: 'resume' })),
  cancel: steering(() => ({ do: 'cancel' })),
  helpful: steering(() => ({ do: 'rate', helpful: true })),
  unhelpful: steering(() => ({ do: 'rate', helpful: false })),

  undo: async (_, { t, operations, run, triggerId }) =>
    plainMessage(t.word((await operations.undo({ id: runIdOf(triggerId) }, run)).message)),
  save: async ({ workspace }, { t, actor, operations, run }) =>
    sendSaved(t, workspace, actor, await operations.save(run)),
  why: async (_, { t, operations, run }) => renderWhy(t, await operations.show(run)),
  start: async (edge, { actor, triggerId, starts, values }) =>
    starts && openStartForm(edge, actor, triggerId, starts, values),

  // The App Home is drawn again without the note, which is answer enough.
  forget: async (_, { operations, note = '' }) => void (await operations.forgetNote(note)),

  async connect({ workspace, origin = '' }, { t, operations, run, triggerId }) {
    const { name, link, scopes } = await operations.connect(run, origin);
    if (!link) return plainMessage(t('connect.already', { name }));
    await workspace.client.views.open({ trigger_id: triggerId, view: connectForm(t, run, name, link, scopes) });
    return undefined;
  },
  disconnect: async (_, { t, operations, connection = '' }) =>
    plainMessage(t.word(await operations.disconnect(connection))),

  async open_form({ workspace }, { t, operations, run, prompt, triggerId }) {
    const { text, fields, reading } = await operations.question(run, prompt);
    const view = formModal(t, 'Skillhand', t.word(text), fields, { answers: { run, prompt } }, reading?.values);
    await workspace.client.views.open({ trigger_id: triggerId, view });
    return undefined;
  },
};

/** Every click gets an answer that only the clicker sees, unless it opens a form. */
export async function onClick(edge: Edge, body: BlockButtonAction): Promise<void> {
  const { door, workspace } = edge;
  const [action] = body.actions;
  const name = action?.action_id.replace(/:\d+$/, '') ?? '';
  if (!action || !Object.hasOwn(HANDLERS, name)) return;
  const user = body.user.id;
  // The App Home has no channel, so what starts there goes on in direct messages.
  const channel = body.channel?.id ?? body.container?.channel_id ?? (await workspace.conversationOf(user));
  const thread: string | undefined = body.message?.thread_ts ?? body.container?.thread_ts;
  const click: Click = JSON.parse(action.value ?? '{}');
  const actor: Actor = { via: 'command', user, channel, thread, isPrivate: true };
  const operations = door.as(actor);
  let t = translator('en');
  const handle = async (): Promise<Rendered | undefined> => {
    t = translator(await operations.language(click.run));
    const clicked = { run: '', prompt: -1, step: '', ...click, t, actor, operations, triggerId: body.trigger_id };
    const refusal = await operations.refusal(name, click.run, click.step);
    return refusal
      ? plainMessage(t.word(refusal))
      : HANDLERS[name]?.(edge, clicked).catch((error: unknown) => plainMessage(t.word(wordsFor(error))));
  };
  const answer = await handle().catch((error: unknown) => plainMessage(t.word(wordsForBusy(error))));
  if (!answer) return;
  // The click has taken effect by now, so a lost answer must not make Slack report that it failed.
  await workspace.client.chat
    .postEphemeral({ channel, user, thread_ts: thread, text: answer.text, blocks: answer.blocks })
    .catch(() => respondTo(edge, body.response_url, answer))
    .catch((error: unknown) => door.log.warn({ run: click.run, err: error }, 'A click was not answered'));
}

/** Works in a channel that the bot is not in. */
async function respondTo({ workspace }: Edge, url: string, { text, blocks }: Rendered): Promise<void> {
  if (!workspace.trusts(url)) return;
  await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ response_type: 'ephemeral', replace_original: false, text, blocks }),
    signal: AbortSignal.timeout(2_000),
  });
}

function steering(choose: (clicked: Clicked) => Steering): Handler {
  return async (_, clicked) =>
    plainMessage(clicked.t.word((await clicked.operations.steer(clicked.run, choose(clicked))).message));
}
