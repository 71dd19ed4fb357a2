/** Whether a post would take something out of a private channel. The person who approves it may not think of that. */
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import { CLI_CHANNEL } from '../../engine/people/directory.ts';
import type { Preview } from '../../engine/record/events.ts';
import type { Run, Step } from '../../engine/record/run.ts';
import { loadRuns } from '../../engine/record/run-log.ts';
import { say, type Words } from '../../language/line.ts';
import type { Workspace } from '../workspace.ts';
import { joinedChannel } from './places.ts';
import { PERMALINK } from './read-thread.ts';
import type { SlackServices } from './slack-builtin.ts';

/** `parameter` names the channel that the call writes to. Words that the requester typed are their own to place. */
export async function exposureOf(
  call: Preview,
  parameter: string,
  run: Run,
  { workspace, core }: Pick<SlackServices, 'workspace' | 'core'>,
): Promise<Words[]> {
  const { author } = (run.steps.get(call.step)?.spec ?? {}) as Partial<CallSpec>;
  if (author === 'requester') return [];
  const { channel: here, user } = run.request;
  // A model has also seen this thread, and what its earlier requests read.
  const earlier = author === 'model' ? await loadRuns(core.journal, run.admission?.history ?? []) : [];
  const read = [run, ...earlier].flatMap(({ steps }) =>
    [...steps.values()].flatMap((step) => channelReadBy(step, here)),
  );
  const sources = await Promise.all(
    [...new Set(author === 'model' ? [here, ...read] : read)].map((name) => channelNamed(workspace, name, user)),
  );
  if (!sources.some((it) => it?.is_private)) return [];

  const maker = run.steps.get(call.made?.[parameter] ?? '');
  if (maker) return argumentsOf(maker).private === true ? [] : [say('remark.toPublic')];
  const target = await channelNamed(workspace, String(call.input[parameter] ?? ''), user);
  return target?.is_channel && !target.is_private ? [say('remark.toPublic')] : [];
}

function channelReadBy(step: Step, here: string): string[] {
  if (step.spec.kind !== 'call' || !/^slack\.read_(channel|thread)@/.test(step.spec.skill)) return [];
  const { thread, channel = here } = argumentsOf(step);
  return [PERMALINK.exec(String(thread))?.groups?.channel ?? String(channel)];
}

function argumentsOf({ input, spec }: Step): Input {
  return input ?? (spec as CallSpec).input;
}

/** Undefined for a person, and for a name that this user has no channel by. */
async function channelNamed(
  workspace: Workspace,
  given: string,
  user: string,
): Promise<Awaited<ReturnType<Workspace['conversation']>> | undefined> {
  const name = given.trim().replace(/^#/, '');
  if (/^$|@|^[UWD][A-Z0-9]+$/.test(name) || name === CLI_CHANNEL) return undefined;
  const id = /^[CG][A-Z0-9]+$/.test(name) ? name : await joinedChannel(workspace, name, user);
  return id ? workspace.conversation(id) : undefined;
}
