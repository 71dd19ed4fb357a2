/**
 * What passes between the bot and a server's function. An Invoke has one reply, and the next may reach another copy
 * of the function. So a call keeps its Invoke to the end, and meanwhile the two sides write to each other through two
 * files: the function its `Status`, and the bot its `Inbox`. Any worker can then follow the call, answer it or stop it.
 */
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Answer, Question, Reply } from '../../skill-api/protocol.ts';
import type { Input } from '../registry/json-schema.ts';
import type { PinnedTool } from '../registry/source.ts';

/** A function that is at work writes its status at least this often. */
export const HEARTBEAT_MS = 4_000;

/** The input of a server's function. */
export interface Order {
  tool: PinnedTool;
  input: Input;
  /** Present for an undo: what the call returned. */
  undoes?: { output: unknown };
  /** For a health check: the tool is looked up, and not called. */
  onlyChecks: boolean;
  writes: boolean;
  /** How long the server may be silent. */
  patienceMs: number;
  /** After this time the bot has given the call up, so it must not begin. */
  beginBy: number;
  answers: Answer[];
  resume?: Resume;
  mailbox: { key: string; statusUrl: string; inboxUrl: string };
}

/** Where a stateless server left off to ask its questions. */
export interface Resume {
  requestState?: string;
  inputRequests?: Record<string, unknown>;
  /** The places in `answers` of those that earlier rounds have spent. */
  spent: number[];
}

/** Why a server turned a person's token down, before it ran anything: the scopes that it lacks, or whose it takes. */
export type Challenge = { scopes: string[] } | { issuers: string[] };

export type Outcome =
  | { kind: 'replied'; reply: Reply; challenge?: Challenge }
  | { kind: 'lost'; cause: 'timeout' | 'garbage' | 'connection'; message: string }
  | { kind: 'not_started'; message: string }
  | { kind: 'asks'; question: Question; resume: Resume };

export interface Status {
  at: number;
  message: string;
  /** What the call waits to be told, and how many answers it had seen when it asked. */
  waiting?: { question: Question; answers: number };
  outcome?: Outcome;
}

export interface Inbox {
  answers: Answer[];
  cancelled?: boolean;
}

/** The gate has not yet redacted what is in these files, so they are encrypted with a key of the call's own. */
export function enclose(key: string, letter: Status | Inbox): Buffer<ArrayBuffer> {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', Buffer.from(key, 'base64url'), nonce);
  const body = [cipher.update(JSON.stringify(letter)), cipher.final()];
  return Buffer.concat([nonce, cipher.getAuthTag(), ...body]);
}

export function disclose<Letter extends Status | Inbox>(key: string, bytes: Buffer): Letter {
  const decipher = createDecipheriv('aes-256-gcm', Buffer.from(key, 'base64url'), bytes.subarray(0, 12));
  decipher.setAuthTag(bytes.subarray(12, 28));
  return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString());
}
