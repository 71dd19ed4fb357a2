import { createHash, randomUUID } from 'node:crypto';
import type { Repair } from '../../catalog/arguments/repair.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Template } from '../../catalog/templates/template.ts';
import type { Language, Words } from '../../language/line.ts';
import type { FileRef } from '../../skill-api/protocol.ts';

/** What is wanted. Only `text` involves the planner. */
export type Ask =
  | ({ kind: 'text'; text: string } & Partial<Accompaniment>)
  | { kind: 'skill'; skill: string; input: Input }
  /** With a `definition`, the template is not the catalog's, but was made of a request for a schedule. */
  | { kind: 'template'; template: string; input: Input; definition?: Template }
  | { kind: 'undo'; run: string };

/** A file that is still in Slack. The worker fetches it, since the ingress has only three seconds. */
export interface RemoteFile {
  /** Its id there. */
  remote: string;
  name: string;
  url?: string;
  size?: number;
  mimetype?: string;
  /** All of it, for cells that were pasted into a message. */
  content?: string;
  /** It came with a forward or lies in the thread. If it cannot be read, that is said and the run goes on. */
  isOptional?: boolean;
}

/** What comes with a message's own words, beside its files. */
export interface Accompaniment {
  /** Its forwards, pasted tables and cards. They are data, and never count as typed by its writer. */
  quoted: string[];
  /** Where its forwards that hold nothing came from. */
  unreadable: string[];
  /** The ids of the people and channels that it names. */
  mentioned: string[];
}

/** What one message holds. */
export interface MessageContent extends Accompaniment {
  text: string;
  files: RemoteFile[];
}

export interface Attachment {
  file: FileRef | RemoteFile;
  /** The parameter that it was given for. Otherwise it goes to one that accepts it. */
  parameter?: string;
}

export interface Request {
  via: 'message' | 'command' | 'cli' | 'mcp' | 'schedule' | 'webhook' | 'bot';
  user: string;
  channel: string;
  /** The thread that answers go to. Without one, the receipt starts a thread. */
  thread?: string;
  /** The timestamp of the message that asked. */
  ts?: string;
  /** A question that was put to the channel, not to the bot. It gets an answer with a source, or nothing at all. */
  unasked?: true;
  /** The run only records something that was done at once, about this person. It says nothing in Slack. */
  recordAbout?: string;
  /** Made by `doctor`. It is in the audit, and not in lists of a team's work. */
  isCheck?: true;
  /** The channel whose storage the operator's run works on. Nothing is posted there. */
  store?: string;
  ask: Ask;
  attachments: Attachment[];
  /** It came as an event from which Slack sometimes leaves the files out. */
  mayLackFiles?: true;
  /** What was repaired in the arguments of a skill or a template that was named. */
  repairs?: Repair[];
  /** Said under the answer: what started a run that no person asked for just now. */
  note?: Words;
  /** Default: that of its words, or else its thread's, or else its requester's in Slack. */
  language?: Language;
  /** Calls are confirmed in advance. With a digest, only while the template is still the one that was confirmed. */
  confirmed?: { templateDigest?: string };
}

export const RUN_ID = /^r[0-9a-f]{16}$/;

/** The same source always gives the same id, so that a redelivery meets the run that it already opened. */
export function runIdOf(...source: string[]): string {
  return `r${createHash('sha256').update(JSON.stringify(source)).digest('hex').slice(0, 16)}`;
}

export function newRunId(): string {
  return runIdOf(randomUUID());
}
