import type { MessageContent, RemoteFile, Request } from '../record/request.ts';

/** A message in a thread. */
export interface Spoken extends MessageContent {
  ts: string;
  /** The id of a person or a bot. */
  by: string;
  /** What a bot calls itself. */
  name?: string;
}

/** What is said around a request. A read rejects with a `PermanentError` if trying again will not help. */
export interface Conversations {
  /** The request's thread up to its own message, oldest first, without what runs have posted about themselves. */
  threadOf(request: Request): Promise<Spoken[]>;
  /** The latest messages of the request's channel before its own, oldest first. */
  latestBefore(request: Request): Promise<Spoken[]>;
  /** All the files of the request's own message. */
  filesOf(request: Request): Promise<RemoteFile[]>;
  /** Shows that a request has been taken up, until its run posts something. It is not journalled, and never fails. */
  showWorking(run: string, request: Request): void;
}
