/**
 * The operations that act on a run. They ask who may decide, not who may see: an approver is often outside the run's
 * channel. A refusal is recorded in the run.
 */

import type { JsonSchema } from '../catalog/registry/json-schema.ts';
import { inGroups } from '../engine/people/directory.ts';
import type { Prompt } from '../engine/record/events.ts';
import { openApproval, openPrompts, questionFor } from '../engine/record/run.ts';
import { loadRun } from '../engine/record/run-log.ts';
import { ANYONE, earlierRuns, isInMainBox, runsInMainBox, runThatAsked } from '../engine/record/threads.ts';
import { refuseOnRecord } from '../engine/steer/refusals.ts';
import { requestUndo } from '../engine/steer/request-undo.ts';
import { steer as steerRun } from '../engine/steer/steer.ts';
import type { Steered, Steering } from '../engine/steer/steering.ts';
import { refusalToDecide } from '../engine/steer/who-may.ts';
import { messageOf, UsageError } from '../errors.ts';
import { say, type Words } from '../language/line.ts';
import { type Acting, confirmationBy, standingOf, visibleRun } from './actor.ts';
import { attach, type GivenFile, type Start } from './starting.ts';

type Question = Extract<Prompt, { kind: 'question' }> & { fields: JsonSchema };

/** `files` go with a reply or a form. It is the one operation that is not safe to repeat. */
export async function steer(acting: Acting, id: string, steering: Steering, files: GivenFile[] = []): Promise<Steered> {
  if (acting.actor.via === 'mcp' && steering.do !== 'cancel') throw new UsageError('That is decided in Slack.');
  await checkReach(acting, id);
  const given = steering.do === 'fill' ? steering.given : steering;
  if ('attachments' in given) given.attachments.push(...(await attach(acting, id, files)));
  return steerRun(acting.core, id, acting.actor.user, steering);
}

export async function undo(acting: Acting, { id, confirm }: Start, target: string): Promise<Steered> {
  const { user, via } = acting.actor;
  await checkReach(acting, target);
  return requestUndo(acting.core, id, target, { user, via, confirmed: confirmationBy(acting.actor, confirm) });
}

/** Why the actor may not use the bot at all. What they tried goes on record, if it concerns a run. */
export async function refusal(acting: Acting, action = '', run?: string, subject?: string): Promise<Words | undefined> {
  const { refusal: reason } = await standingOf(acting);
  if (reason && run) await refuseOnRecord(acting.core, run, { by: acting.actor.user, action, subject, reason });
  return reason;
}

/** An open question with a form, for the one who may answer it. */
export async function question(acting: Acting, id: string, promptId: number): Promise<Question> {
  const { core } = acting;
  const [run, { person, policy }] = await Promise.all([loadRun(core.journal, id), standingOf(acting)]);
  const prompt = run?.prompts.find((asked) => asked.id === promptId && !asked.closed)?.prompt;
  if (!run || prompt?.kind !== 'question' || !prompt.fields) throw new UsageError(say('steer.closed'));
  const reason = refusalToDecide(policy, await inGroups(core.directory, person, prompt.party ?? []), run, prompt);
  if (!reason) return { ...prompt, fields: prompt.fields };
  throw new UsageError((await refuseOnRecord(core, id, { by: person.id, action: 'fill', reason })).message);
}

/** The run that has an open question for the actor in their thread. */
export async function awaitingReply({ core, actor }: Acting): Promise<string | undefined> {
  const isMain = isInMainBox(actor);
  const id = isMain
    ? (await runsInMainBox(core.state, actor)).at(-1)
    : await runThatAsked(core.state, actor, actor.user);
  const run = id === undefined ? undefined : await loadRun(core.journal, id);
  const isLater = Number(actor.ts) > Number(run?.request.ts ?? 0);
  // A form would refuse whatever else is typed in the main box, and a model can take it up.
  if (isMain && (!run?.rounds.at(-1)?.question || run.rounds.at(-1)?.by !== 'model')) return undefined;
  return run && questionFor(run, actor.user) && isLater ? id : undefined;
}

/** The run whose open question here was put to other people. A bare yes or no is meant for it, and is told so. */
export async function askingOthers({ core, actor }: Acting): Promise<string | undefined> {
  const id = await runThatAsked(core.state, actor, ANYONE);
  const run = id === undefined ? undefined : await loadRun(core.journal, id);
  return run && openPrompts(run).some(({ prompt }) => prompt.kind === 'question' && prompt.party) ? id : undefined;
}

/** The runs in the actor's thread that have not ended, oldest first. */
export async function openInThread({
  core,
  actor,
}: Acting): Promise<{ id: string; user: string; awaitsOwnApproval: boolean }[]> {
  const ids = isInMainBox(actor)
    ? (await runsInMainBox(core.state, actor)).slice(-1)
    : await earlierRuns(core.state, actor, actor.ts ?? '');
  return (await Promise.all(ids.map((id) => loadRun(core.journal, id)))).flatMap((run) => {
    if (!run || run.outcome) return [];
    const { user } = run.request;
    return { id: run.id, user, awaitsOwnApproval: user === actor.user && openApproval(run)?.party === 'requester' };
  });
}

/**
 * Outside Slack a run must be in sight. One that came from Slack can go on only where Slack can be reached, and a
 * command line may have no token.
 */
async function checkReach(acting: Acting, id: string): Promise<void> {
  if (acting.actor.via !== 'cli' && acting.actor.via !== 'mcp') return;
  const { run } = await visibleRun(acting, id);
  await acting.core.directory.channel(run.request.channel).catch((error: unknown) => {
    throw new UsageError(messageOf(error));
  });
}
