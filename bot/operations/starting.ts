/** The operations that open a run. Whether its requester may have what they ask for is the run's to say, on record. */

import type { Input } from '../catalog/registry/json-schema.ts';
import { openRun } from '../engine/record/open-run.ts';
import type { Accompaniment, Attachment, Request } from '../engine/record/request.ts';
import { linkToThread } from '../engine/record/threads.ts';
import { type Filled, fillForm } from '../engine/steer/form.ts';
import { askInWords, lookUp, type Named } from '../engine/steer/named-request.ts';
import type { Steered } from '../engine/steer/steering.ts';
import { UsageError } from '../errors.ts';
import { list, say } from '../language/line.ts';
import { filesIn, storeFile } from '../store/files/run-files.ts';
import { type Acting, confirmationBy, standingOf } from './actor.ts';
import { withoutSecrets } from './audit/conceal.ts';

export interface Upload {
  name: string;
  /** From `openAsBlob`, it stays on disk. */
  content: Blob;
  parameter?: string;
}

/** A file that comes with a request: its bytes, or where the worker can fetch it. */
export type GivenFile = Upload | Attachment;

/** The caller chooses `id`, so that it can send a start again without starting twice. */
export interface Start extends Pick<Request, 'store' | 'unasked' | 'mayLackFiles' | 'note' | 'isCheck'> {
  id: string;
  files?: GivenFile[];
  /** Confirms its calls in advance. */
  confirm?: boolean;
}

export type Started = Steered & Pick<Filled, 'errors' | 'missing' | 'values'>;

export async function ask(acting: Acting, start: Start, text: string, beside?: Accompaniment): Promise<void> {
  await open(acting, start, { ask: askInWords(acting.core.catalog(), text, beside) });
}

/** Starts a skill or a template by name. If a parameter is wrong or missing, it starts nothing, and says which. */
export async function start(
  acting: Acting,
  { files = [], ...rest }: Start,
  named: Named,
  given: Input,
): Promise<Started> {
  const { core, actor } = acting;
  const startable = lookUp(core.catalog(), named);
  if ('fault' in startable) throw new UsageError(startable.fault);
  const { timezone } = await core.directory.person(actor.user);
  const unstored = files.map((it) =>
    'file' in it ? it : { file: { remote: '', name: it.name }, parameter: it.parameter },
  );
  const { attachments, repairs, ...filled } = fillForm(core, rest.id, timezone, startable, {
    values: given,
    attachments: unstored,
  });
  // A value that looks like a file reference must not reach the file of another run.
  for (const [name, value] of Object.entries(actor.via === 'cli' ? {} : filled.values))
    if (filesIn(value).length > 0) filled.errors[name] = say('form.storedFile', { name });
  const faults = Object.values(filled.errors);
  if (faults.length > 0) return { ...filled, ok: false, message: list('lines', faults) };

  const placed = files.map((file, index) => ({ ...file, parameter: attachments[index]?.parameter }));
  await open(acting, { ...rest, files: placed }, { ask: startable.askWith(filled.values), repairs });
  return { ...filled, ok: true, message: `Started ${rest.id}.` };
}

/** If the actor may not use the bot at all, opens a run that refuses what they typed, which puts it on record. */
export async function turnAway(acting: Acting, id: string, typed: string): Promise<boolean> {
  if (!(await standingOf(acting)).refusal) return false;
  await open(acting, { id }, { ask: { kind: 'text', text: withoutSecrets(acting.core.catalog(), typed) } });
  return true;
}

/** Gives the actor's message to a run. Returns the run that has it, which stays the same if it is delivered again. */
export async function giveMessage({ core, actor }: Acting, run: string): Promise<string> {
  return actor.ts && actor.ts !== actor.thread ? linkToThread(core.state, actor, actor.ts, run) : run;
}

export async function open(
  acting: Acting,
  { id, files = [], confirm, store, unasked, mayLackFiles, note, isCheck }: Start,
  wanted: Pick<Request, 'ask' | 'repairs'>,
): Promise<void> {
  const { via, user, channel, thread, ts } = acting.actor;
  await openRun(acting.core, id, {
    ...{ via, user, channel, thread, ts, store, unasked, mayLackFiles, note, isCheck, ...wanted },
    attachments: await attach(acting, id, files),
    confirmed: confirmationBy(acting.actor, confirm),
  });
}

export function attach({ core }: Acting, run: string, files: GivenFile[]): Promise<Attachment[]> {
  const stored = async ({ name, content, parameter }: Upload): Promise<Attachment> => ({
    file: await storeFile(core.files, run, name, content.stream()),
    parameter,
  });
  return Promise.all(files.map((file) => ('file' in file ? file : stored(file))));
}
