import type { z } from 'zod';
import type { Declaration } from './declaration.ts';
import type { CallContext, FileRef } from './protocol.ts';

/** One channel's part of the domain's lasting store. Keys are relative paths and cannot leave it. */
export interface Storage {
  get(key: string): Promise<Buffer | undefined>;
  put(key: string, bytes: Uint8Array | string): Promise<void>;
  delete(key: string): Promise<void>;
  list(prefix?: string): Promise<{ key: string; size: number; modified: string }[]>;
}

export interface TextOptions {
  /** What to call the text in a message. */
  name?: string;
  /** Skips detection. */
  encoding?: string;
  /** It may be in a DOS code page too, as the names in a zip may. */
  dos?: boolean;
}

/** What a handler may reach during one call. */
export interface Call {
  context: CallContext;
  /** Aborts at the call's deadline. */
  signal: AbortSignal;
  /** An empty folder that is removed when the call ends. */
  scratch(): Promise<string>;
  /** The bytes of a file from the input, checked against its hash. */
  read(file: FileRef): Promise<Buffer>;
  /**
   * A file from the input, or bytes, as text in whatever encoding it was saved. Refuses binary data with 415.
   * If the encoding had to be guessed, the reply says so.
   */
  readText(source: FileRef | Uint8Array, options?: TextOptions): Promise<string>;
  /** Streams a file from the input into the scratch folder, and returns its path. */
  download(file: FileRef): Promise<string>;
  /** Stores a file. Put the result in the reply's data to hand it to the requester. */
  write(name: string, content: Uint8Array | string | { path: string }): Promise<FileRef>;
  /** A secret declared in `uses.secrets`. */
  secret(name: string): Promise<string>;
  /** A setting declared in `uses.env`. */
  setting(name: string): string | undefined;
  /** Needs `uses.storage`. */
  storage: Storage;
  /** With `uses.shared_knowledge`: the other channels' stores that this person may read from here, by channel. */
  sharedKnowledge: Map<string, Storage>;
  /**
   * Needs `uses.embeddings`, and is absent while the bot has no embedder that works. `vectors` have length 1, and are
   * those of the latest `embed`. A poll that lacks them asks again.
   */
  embeddings?: { model: string; vectors?: Float32Array[] };
}

export interface Done<Data> {
  message: string;
  data: Data;
}

/** The work goes on: the bot calls `poll` with this handle after the delay. The message is shown as progress. */
export interface Pending {
  message: string;
  handle: string;
  retry_after_ms: number;
  /** Up to 64 texts, whose vectors `poll` gets in `call.embeddings` as soon as they are made. */
  embed?: string[];
}

type Awaitable<T> = T | Promise<T>;

export interface SkillDefinition<
  In extends z.ZodObject = z.ZodObject,
  Out extends z.ZodType = z.ZodType,
  With extends Call = Call,
> extends Omit<Declaration, 'input' | 'output'> {
  input: In;
  output: Out;
  /** Throw a `SkillError` to fail with a code and a message that the requester can act on. */
  run(input: z.output<In>, call: With): Awaitable<Done<z.input<Out>> | Pending>;
  /** Required when `effect` is `reversible`. Must be safe to call twice. Returns a summary. */
  undo?(input: z.output<In>, output: z.output<Out>, call: With): Awaitable<string>;
  poll?(input: z.output<In>, handle: string, call: With): Awaitable<Done<z.input<Out>> | Pending>;
  /** Stops pending work. Returns a summary. */
  cancel?(input: z.output<In>, handle: string, call: With): Awaitable<string>;
  /** Throws when something that the skill depends on is down. */
  health?(call: With): Awaitable<void>;
  /** Loads what `run` will need, when a call is likely. It must have no effect, and `run` must work without it. */
  warm?(): Awaitable<unknown>;
}

export function defineSkill<In extends z.ZodObject, Out extends z.ZodType>(
  definition: SkillDefinition<In, Out>,
): SkillDefinition<In, Out> {
  return definition;
}

/**
 * A failure that the skill understands, and after which it knows that it had no effect. Any other throw counts as
 * a crash, so the outcome of a call with an effect is then unknown.
 */
export class SkillError extends Error {
  override readonly name = 'SkillError';
  /** Follows HTTP: 4xx blames the request, 429 and 5xx may be retried. */
  readonly code: number;

  constructor(code: number, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
