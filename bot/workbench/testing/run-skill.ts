import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import type { Input, JsonSchema } from '../../catalog/registry/json-schema.ts';
import { withRowsAsFiles } from '../../catalog/registry/table-parameter.ts';
import { isRecord } from '../../is-record.ts';
import { declarationSchema } from '../../skill-api/declaration.ts';
import type { SkillDefinition } from '../../skill-api/define-skill.ts';
import { dispatch } from '../../skill-api/dispatch.ts';
import type { CallContext, FileRef, Op, SkillEvent } from '../../skill-api/protocol.ts';
import { ROWS_FILE } from '../../skill-api/rows.ts';
import { attach, isAttached, withContent } from './attachments.ts';
import { type FileServer, startFileServer } from './file-server.ts';

export interface RunSkillOptions {
  /** Default: `run`. */
  op?: Op;
  /** With `undo`: the data that the step returned. */
  output?: unknown;
  /** With `poll` and `cancel`. */
  handle?: string;
  /** Secrets and settings. The test's own environment is not passed on. */
  env?: Record<string, string | undefined>;
  channel?: string;
  /** Give several calls the same folder to keep storage between them. Each channel has its own part. */
  storageDir?: string;
  timezone?: string;
  idempotencyKey?: string;
}

export interface SkillResult<Data> {
  code: number;
  message: string;
  /** Typed for code 200. It is `{ handle, retry_after_ms }` with 202, and absent after a failure. */
  data: Data;
  /** The bytes of a file in `data`. */
  read(file: FileRef): Promise<Buffer>;
}

/** Calls a skill in this process, by the code that serves it in production. Rejects if the skill crashes. */
export async function runSkill<In extends z.ZodObject, Out extends z.ZodType>(
  definition: SkillDefinition<In, Out>,
  given: Input,
  options: RunSkillOptions = {},
): Promise<SkillResult<z.output<Out>>> {
  const { op = 'run', output, handle, env = {} } = options;
  const storageDir = options.storageDir ?? join(tmpdir(), `skillhand-storage-${randomUUID()}`);
  const schema = z.toJSONSchema(definition.input, { io: 'input', unrepresentable: 'any' }) as JsonSchema;
  const input = await withRowsAsFiles(schema, given, (json) => attach(ROWS_FILE, json));
  const server = await startFileServer();
  try {
    const context = contextFor(definition, server, { ...options, storageDir });
    const reply = await dispatch(definition, sent({ op, input, output, handle, context }, server), env);
    const { code, message, data } = received(JSON.stringify(reply), server);
    async function read(file: FileRef): Promise<Buffer> {
      const bytes = server.files.get(file.id);
      if (!bytes) throw new Error(`This call neither wrote nor was given ${file.name}.`);
      return bytes;
    }
    return { code, message, data: data as z.output<Out>, read };
  } finally {
    server.close();
    if (!options.storageDir) await rm(storageDir, { recursive: true, force: true });
  }
}

function contextFor(
  definition: SkillDefinition,
  server: FileServer,
  options: RunSkillOptions & { storageDir: string },
): CallContext {
  const { channel = 'C0TEST', timezone = 'UTC', idempotencyKey = randomUUID(), storageDir } = options;
  const limits = declarationSchema.pick({ timeout_ms: true, max_files: true, uses: true }).strip().parse(definition);
  const access = limits.uses.storage;
  const slotIds = Array.from({ length: limits.max_files }, () => randomUUID());
  return {
    run_id: 'test-run',
    step: 'test',
    attempt: 1,
    idempotency_key: idempotencyKey,
    deadline: new Date(Date.now() + limits.timeout_ms).toISOString(),
    user: { id: 'U0TEST', email: 'user@example.com', groups: [] },
    channel,
    timezone,
    uploads: slotIds.map((id) => ({ id, url: server.urlOf(id) })),
    storage: access && { kind: 'folder', path: join(storageDir, channel), writable: access === 'write' },
  };
}

/** The event as it arrives over the wire, with a URL on each file. */
function sent(event: SkillEvent, server: FileServer): SkillEvent {
  const json = JSON.stringify(event, (_key, value: unknown) => {
    if (!isAttached(value)) return value;
    server.files.set(value.id, value.content);
    return { ...value, url: server.urlOf(value.id) };
  });
  return JSON.parse(json);
}

/** The reply as the bot reads it, with each file ready to be passed to another call. */
function received(json: string, server: FileServer): { code: number; message: string; data?: unknown } {
  return JSON.parse(json, (_key, value: unknown) => {
    if (!isRecord(value)) return value;
    const bytes = server.files.get(String(value.id));
    return bytes && 'sha256' in value ? withContent(value, bytes) : value;
  });
}
