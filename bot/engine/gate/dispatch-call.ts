import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import { validate } from '../../catalog/arguments/validate.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import { functionOf, type Skill } from '../../catalog/registry/registry.ts';
import { withRowsAsFiles } from '../../catalog/registry/table-parameter.ts';
import { messageOf } from '../../errors.ts';
import { isRecord } from '../../is-record.ts';
import type { Answer, CallContext, Op, Reply, SkillEvent, StorageGrant, UploadSlot } from '../../skill-api/protocol.ts';
import { ROWS_FILE } from '../../skill-api/rows.ts';
import type { FileStore } from '../../store/files/file-store.ts';
import { fileId, fileKey, filesIn, mapFiles, storeFile } from '../../store/files/run-files.ts';
import type { ClearedEvent, Invocation, Invoker } from '../invoke/invoker.ts';
import type { Person } from '../people/directory.ts';
import { redact } from './redact.ts';

/** One call, as the engine describes it. */
export interface Dispatch {
  run: string;
  step: string;
  /** For an undo: the step that it reverses, which is the name that the skill knows. */
  undoes?: string;
  op: Op;
  attempt: number;
  idempotencyKey: string;
  user: string;
  channel: string;
  /** The channel whose storage the call works on, if the operator named one. */
  store?: string;
  /** Set by the gate: the channels whose knowledge the person may read from here. */
  sharing?: string[];
  /** Set by the gate. */
  connection?: CallContext['connection'];
  input: Input;
  pieces?: CallContext['pieces'];
  output?: unknown;
  handle?: unknown;
  answers?: Answer[];
}

export interface DispatchParts {
  invoke: Invoker;
  files: FileStore;
  /** The channel's part of the skill's domain store. Asked only for a skill that declares `uses.storage`. */
  grantStorage(manifest: Manifest, channel: string): Promise<StorageGrant>;
  /** The values of the skill's declared secrets, where the home knows them. */
  secretsOf(manifest: Manifest): string[];
  /** Seals sensitive values. */
  key: string;
  log: Logger;
}

const URL_GRACE_MS = 60_000;
/** Much that reads a reply is recursive, and a few thousand levels would overflow the stack. */
const MAX_DEPTH = 200;

/** Builds the event for a cleared and opened call, invokes the skill once, and checks what it replied. Never throws. */
export async function dispatchCall(
  parts: DispatchParts,
  skill: Skill,
  call: Dispatch,
  person: Person,
  deadline: number,
): Promise<Invocation> {
  const { manifest } = skill;
  let event: SkillEvent;
  try {
    const pieces = skill.source.kind === 'builtin' ? call.pieces : undefined;
    event = await eventFor(parts, skill, { ...call, pieces }, person, deadline);
  } catch (error) {
    return { kind: 'not_started', message: `The call could not be prepared: ${messageOf(error)}`, retryAfterMs: 2_000 };
  }

  const hidden = [...parts.secretsOf(manifest), ...manifest.sensitive.flatMap((name) => event.input[name] ?? [])];
  const raw = await parts.invoke(skill, event as ClearedEvent);
  if (raw.kind === 'replied' && isDeeperThan(MAX_DEPTH, raw.reply.data)) {
    return garbage(manifest, `returned data that is nested more than ${MAX_DEPTH} levels deep.`);
  }
  const invocation = redact(raw, [...hidden, ...passesOf(event)]);
  if (invocation.kind !== 'replied') return invocation;

  const data = mapFiles(invocation.reply.data, ({ id, name, size, sha256 }) => ({ id, name, size, sha256 }));
  const reply = { ...invocation.reply, data };
  const fault = faultOfReply(manifest, call, reply);
  return fault ? garbage(manifest, fault) : { ...invocation, reply };
}

/** What lets its holder reach a call's files, storage and account. A skill may echo one, in an error above all. */
function passesOf({ input, output, context }: SkillEvent): string[] {
  const urls = [...filesIn([input, output]), ...(context.uploads ?? [])].map((it) => String(Reflect.get(it, 'url')));
  const grants = [context.storage, ...Object.values(context.shared_knowledge ?? {})];
  return [
    ...(context.connection ? [context.connection.access_token] : []),
    ...urls.flatMap((url) => /signature=(\w+)/i.exec(url)?.[1] ?? []),
    ...grants.flatMap((it) => (it?.kind === 's3' ? [it.credentials.secretAccessKey, it.credentials.sessionToken] : [])),
  ];
}

function garbage({ id }: Manifest, fault: string): Invocation {
  return { kind: 'lost', cause: 'garbage', message: `${id} ${fault}` };
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isDeeperThan(levels - 1, item));
}

async function eventFor(
  parts: DispatchParts,
  skill: Skill,
  call: Dispatch,
  { id, email, groups, timezone }: Person,
  deadline: number,
): Promise<SkillEvent> {
  const { manifest } = skill;
  const lifetimeMs = (functionOf(skill) ?? skill).manifest.timeout_ms + URL_GRACE_MS;
  const storeRows = (json: Uint8Array): unknown => storeFile(parts.files, call.run, ROWS_FILE, json);
  const input = await withRowsAsFiles(manifest.input, call.input, storeRows);
  const urls = new Map<string, string>();
  for (const file of filesIn([input, call.output])) {
    urls.set(file.id, await parts.files.signedUrl('GET', fileKey(file.id), lifetimeMs));
  }
  const withUrls = (value: unknown): unknown => mapFiles(value, (file) => ({ ...file, url: urls.get(file.id) }));
  const newSlot = async (): Promise<UploadSlot> => {
    const slot = fileId(call.run, randomBytes(8).toString('hex'));
    return { id: slot, url: await parts.files.signedUrl('PUT', fileKey(slot), lifetimeMs) };
  };
  const returnsFiles = JSON.stringify(manifest.output).includes('"format":"file"');

  return {
    op: call.op,
    input: withUrls(input) as Input,
    output: withUrls(call.output),
    handle: call.handle,
    answers: call.answers,
    context: {
      run_id: call.run,
      step: call.undoes ?? call.step,
      attempt: call.attempt,
      idempotency_key: call.idempotencyKey,
      deadline: new Date(deadline).toISOString(),
      user: { id, email, groups },
      channel: call.channel,
      timezone,
      pieces: call.pieces,
      connection: call.connection,
      uploads: returnsFiles ? await Promise.all(Array.from({ length: manifest.max_files }, newSlot)) : undefined,
      ...(manifest.uses.storage && (await grantsFor(parts, manifest, call))),
    },
  };
}

async function grantsFor(
  { grantStorage }: DispatchParts,
  manifest: Manifest,
  { channel, store = channel, sharing = [] }: Dispatch,
): Promise<Pick<CallContext, 'storage' | 'shared_knowledge'>> {
  const reader: Manifest = { ...manifest, uses: { ...manifest.uses, storage: 'read' } };
  const others = manifest.uses.shared_knowledge ? sharing.filter((id) => id !== store) : [];
  const [storage, ...shared] = await Promise.all([
    grantStorage(manifest, store),
    ...others.map(async (id) => [id, await grantStorage(reader, id)] as const),
  ]);
  return { storage, shared_knowledge: shared.length > 0 ? Object.fromEntries(shared) : undefined };
}

function faultOfReply(manifest: Manifest, call: Dispatch, { code, data }: Reply): string | undefined {
  if (code < 200 || code >= 300) return undefined;
  if (code === 202) return isRecord(data) && data.handle !== undefined ? undefined : 'answered 202 without a handle.';
  if ((call.op !== 'run' && call.op !== 'poll') || call.output !== undefined) return undefined;

  const faults = validate(manifest.output, data ?? {});
  if (faults.length > 0)
    return `returned data that breaks its output schema: ${faults.map((it) => it.message).join(' ')}`;

  const given = new Set(filesIn(call.input).map((file) => file.id));
  const foreign = filesIn(data).find((file) => !given.has(file.id) && !file.id.startsWith(fileId(call.run, '')));
  return foreign && `returned the file ${foreign.name}, which it was neither given nor stored.`;
}
