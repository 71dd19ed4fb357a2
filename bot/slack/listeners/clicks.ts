import type { BlockButtonAction } from '@slack/bolt';
import { runIdOf } from '../../engine/record/request.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import { refusalOfPerson } from '../../engine/rights/rights.ts';
import { refuseOnRecord } from '../../engine/steer/refusals.ts';
import { requestUndo } from '../../engine/steer/request-undo.ts';
import { steer } from '../../engine/steer/steer.ts';
import type { Steering } from '../../engine/steer/steering.ts';
import { refusalToDecide } from '../../engine/steer/who-may.ts';
import type { Edge } from '../commands/command.ts';
import { openForm } from '../commands/start.ts';
import { formModal } from '../modal.ts';
import { type Click, plainMessage, type Rendered } from '../render/blocks.ts';
import { renderWhy } from '../render/listings.ts';

interface Clicked extends Required<Pick<Click, 'run' | 'prompt' | 'step'>>, Pick<Click, 'starts' | 'values'> {
  user: string;
  channel: string;
  thread?: string;
  triggerId: string;
}

type Handler = (edge: Edge, clicked: Clicked) => Promise<Rendered | undefined>;

const HANDLERS: Record<string, Handler> = {
  approve: steering(({ prompt }) => ({ do: 'approve', prompt })),
  decline: steering(({ prompt }) => ({ do: 'decline', prompt })),
  run_reading: steering(({ prompt }) => ({ do: 'reply', prompt, text: 'yes', attachments: [] })),
  retry: steering(({ prompt, step }) => ({ do: 'retry', prompt, step })),
  skip: steering(({ prompt, step }) => ({ do: 'skip', prompt, step })),
  skip_failed: steering(({ step }) => ({ do: 'skip', step })),
  settle: steering(({ prompt, step }) => ({ do: 'settle', prompt, step })),
  resume: steering(() => ({ do: 'resume' })),
  cancel: steering(() => ({ do: 'cancel' })),
  helpful: steering(() => ({ do: 'rate', helpful: true })),
  unhelpful: steering(() => ({ do: 'rate', helpful: false })),

  async undo({ core }, { run, user, triggerId }) {
    return plainMessage((await requestUndo(core, runIdOf(triggerId), run, { user, via: 'command' })).message);
  },
  async why({ core }, { run: id }) {
    const run = await loadRun(core.journal, id);
    return run ? renderWhy(run) : plainMessage(`There is no run ${id}.`);
  },
  start: async (edge, clicked) => clicked.starts && openForm(edge, clicked, clicked.starts, clicked.values),

  async open_form({ core, workspace }, { run: id, prompt: promptId, user, triggerId }) {
    const [run, person, policy] = await Promise.all([
      loadRun(core.journal, id),
      core.directory.person(user),
      core.policy(),
    ]);
    const prompt = run?.prompts.find((asked) => asked.id === promptId && !asked.closed)?.prompt;
    if (!run || prompt?.kind !== 'question' || !prompt.fields) return plainMessage('That is no longer open.');
    const refusal = refusalToDecide(policy, person, run, prompt);
    if (refusal)
      return plainMessage((await refuseOnRecord(core, id, { by: user, action: 'fill', reason: refusal })).message);
    const purpose = { answers: { run: id, prompt: promptId } };
    const view = formModal('Skillhand', prompt.text, prompt.fields, purpose, prompt.reading?.values);
    await workspace.client.views.open({ trigger_id: triggerId, view });
    return undefined;
  },
};

/** Every click gets an answer that only the clicker sees, unless it opens a form. */
export async function onClick(edge: Edge, body: BlockButtonAction): Promise<void> {
  const { core, workspace } = edge;
  const [action] = body.actions;
  const name = action?.action_id.replace(/:\d+$/, '') ?? '';
  if (!action || !Object.hasOwn(HANDLERS, name)) return;
  const user = body.user.id;
  // The App Home has no channel, so what starts there goes on in direct messages.
  const channel = body.channel?.id ?? body.container?.channel_id ?? (await workspace.conversationOf(user));
  const thread: string | undefined = body.message?.thread_ts ?? body.container?.thread_ts;
  const click: Click = JSON.parse(action.value ?? '{}');
  const clicked = { run: '', prompt: -1, step: '', ...click, user, channel, thread, triggerId: body.trigger_id };

  const refusal = refusalOfPerson(await core.policy(), await core.directory.person(user));
  if (refusal && click.run)
    await refuseOnRecord(core, click.run, { by: user, action: name, subject: click.step, reason: refusal });
  const answer = refusal ? plainMessage(refusal) : await HANDLERS[name]?.(edge, clicked);
  if (!answer) return;
  // The click has taken effect by now, so a lost answer must not make Slack report that it failed.
  await workspace.client.chat
    .postEphemeral({ channel, user, thread_ts: thread, text: answer.text, blocks: answer.blocks })
    .catch(() => respondTo(edge, body.response_url, answer))
    .catch((error: unknown) => core.log.warn({ run: click.run, err: error }, 'A click was not answered'));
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
  return async ({ core }, clicked) =>
    plainMessage((await steer(core, clicked.run, clicked.user, choose(clicked))).message);
}
