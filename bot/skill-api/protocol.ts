/** What travels in a Lambda Invoke between the bot and a skill, in any language. */

export type Op = 'run' | 'undo' | 'poll' | 'cancel' | 'health';

/** All that is sent to start a function ahead of a call. Only Skillhand's own runtime gets one, and calls only `warm`. */
export const PING = { op: 'ping' } as const;

/** A stored file, as it is journalled and approved. In an event, each one also has a `url` to GET. */
export interface FileRef {
  id: string;
  name: string;
  size: number;
  sha256: string;
}

/** A place for one returned file: PUT the bytes to `url`, then put a `FileRef` with this `id` in the reply's data. */
export interface UploadSlot {
  id: string;
  url: string;
}

/** The calling channel's part of the domain's lasting store. */
export type StorageGrant =
  | { kind: 'folder'; path: string; writable: boolean }
  | {
      kind: 's3';
      bucket: string;
      prefix: string;
      region: string;
      writable: boolean;
      credentials: { accessKeyId: string; secretAccessKey: string; sessionToken: string };
    };

/** A stretch of a template's text. Only an author's may hold markup. An `id` is a value typed as a user or a channel. */
export interface Piece {
  kind: 'author' | 'value' | 'id';
  text: string;
}

/** Set by the bot, never by the model. */
export interface CallContext {
  run_id: string;
  step: string;
  /** Counts from 1. */
  attempt: number;
  /** The same for every attempt at one step. */
  idempotency_key: string;
  /** An ISO 8601 time, after which the bot no longer waits for the reply. */
  deadline: string;
  user: { id: string; email: string | null; groups: string[] };
  channel: string;
  timezone: string;
  /** With `uses.connection`: the requester's own current token. In a health check it is empty. */
  connection?: { name: string; access_token: string };
  uploads?: UploadSlot[];
  /** For a skill built into the bot: what each parameter that a template wrote for people is made of. */
  pieces?: Record<string, Piece[]>;
  storage?: StorageGrant;
  /** With `uses.shared_knowledge`: the other channels' stores that this person may read from here, by channel. */
  shared_knowledge?: Record<string, StorageGrant>;
  /**
   * With `uses.embeddings`, while the bot has an embedder that works. `vectors` are those of the texts that the latest
   * 202 reply listed under `embed`, as little-endian float32 values in base64. A poll that lacks them asks again.
   */
  embeddings?: { model: string; vectors?: string[] };
}

/** What an MCP server wants to be told in mid-call. The same question always has the same `id`. */
export interface Question {
  id: string;
  text: string;
  /** A JSON Schema of the form. */
  fields: Record<string, unknown>;
}

export interface Answer {
  id: string;
  values: Record<string, unknown>;
}

export interface SkillEvent {
  op: Op;
  input: Record<string, unknown>;
  /** With `undo`: the data that the step returned. */
  output?: unknown;
  /** With `poll` and `cancel`: the handle from the latest 202 reply. */
  handle?: unknown;
  /** For an MCP tool: all that the requester has answered in this step, oldest first. */
  answers?: Answer[];
  context: CallContext;
}

export interface Reply {
  /** Follows HTTP. 202 means that the work goes on, with `data: { handle, retry_after_ms }`. */
  code: number;
  /** A short summary for people and the model. */
  message: string;
  data?: unknown;
}
