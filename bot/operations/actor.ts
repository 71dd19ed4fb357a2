/** Who is at the front door, and what they may see from there. Invariant 8 is kept here. */

import type { Core } from '../engine/core.ts';
import { CLI_CHANNEL, OPERATOR, type Person } from '../engine/people/directory.ts';
import { type Request, RUN_ID } from '../engine/record/request.ts';
import type { RunFilter } from '../engine/record/run-index.ts';
import { loadRun, RunLog } from '../engine/record/run-log.ts';
import { type Asker, isAdmin, type Policy, refusalOfPerson } from '../engine/rights/rights.ts';
import { UsageError } from '../errors.ts';
import { languageOfLocale } from '../language/choose.ts';
import { type Language, say, type Words } from '../language/line.ts';
import type { FileStore } from '../store/files/file-store.ts';

/** Who acts, where, and by which surface. The surface vouches for it. */
export interface Actor extends Pick<Request, 'via' | 'user' | 'channel' | 'thread' | 'ts'> {
  /** Nobody else sees the reply. */
  isPrivate: boolean;
}

/** The first argument of every operation. */
export interface Acting {
  core: Core & { files: FileStore };
  actor: Actor;
}

export const COMMAND_LINE: Actor = { via: 'cli', user: OPERATOR, channel: CLI_CHANNEL, isPrivate: true };

/** Who the actor is, and why they may not use the bot at all. */
export async function standingOf({
  core,
  actor,
}: Acting): Promise<{ person: Person; policy: Policy; refusal?: Words }> {
  const [person, policy] = await Promise.all([core.directory.person(actor.user), core.policy()]);
  return { person, policy, refusal: refusalOfPerson(policy, person) };
}

/** What to answer the actor in: the language of the run if it is their own, and otherwise the one they have set. */
export async function language({ core, actor }: Acting, id?: string): Promise<Language> {
  const [{ locale }, run] = await Promise.all([core.directory.person(actor.user), id && loadRun(core.journal, id)]);
  return run && run.request.user === actor.user ? run.language : languageOfLocale(locale);
}

/** Throws for someone who may not use the bot at all, so that no operation that reads can forget to ask. */
export async function rightsOf(acting: Acting): Promise<{ policy: Policy; asker: Asker }> {
  const { core, actor } = acting;
  const [{ person, policy, refusal }, channel] = await Promise.all([
    standingOf(acting),
    core.directory.channel(actor.channel),
  ]);
  if (refusal) throw new UsageError(refusal);
  return { policy, asker: { person, channel } };
}

/**
 * A run shows in its own channel. Elsewhere it shows only to its requester and to admins, and only privately. An agent
 * sees only what its person started over MCP, even if they are an admin.
 */
export async function sightOf(
  acting: Acting,
): Promise<(run: Partial<Pick<Request, 'user' | 'channel' | 'via'>>) => boolean> {
  const { policy, asker } = await rightsOf(acting);
  const { via, user, channel, isPrivate } = acting.actor;
  if (via === 'mcp') return (run) => run.via === via && run.user === user;
  return (run) => run.channel === channel || (isPrivate && (run.user === user || isAdmin(policy, asker.person)));
}

/** A run that is out of sight cannot be told from one that does not exist. */
export async function visibleRun(acting: Acting, id: string): Promise<RunLog> {
  const [maySee, log] = await Promise.all([sightOf(acting), RUN_ID.test(id) && RunLog.open(acting.core.journal, id)]);
  if (log && maySee(log.run.request)) return log;
  if (acting.actor.via !== 'cli') throw new UsageError(say('run.notHere', { run: id }));
  throw new UsageError(`There is no run ${id}. \`skillhand project list\` shows the latest.`);
}

/** An agent acts with a person's rights, but never gives their word. That is given in Slack. */
export function confirmationBy({ via }: Actor, confirm: boolean | undefined): Request['confirmed'] {
  return confirm && via !== 'mcp' ? {} : undefined;
}

/** Narrows a search to what is in sight, so that not even a cursor or a short page tells of anything else. */
export async function withinSight(acting: Acting, filter: RunFilter): Promise<RunFilter> {
  const { channel, isPrivate } = acting.actor;
  if ((await sightOf(acting))(filter)) return filter;
  if (filter.channel === undefined) return { ...filter, channel };
  throw new UsageError(isPrivate ? say('audit.onlyOwn') : say('audit.onlyHere'));
}
