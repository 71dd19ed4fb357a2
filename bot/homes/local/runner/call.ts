/** One event on its way through a pool. */
export interface Call {
  /** The Runtime API's request id. It cannot be guessed, so only the process that took the event can reply. */
  id: string;
  runId: string;
  deadlineMs: number;
  payload: Buffer;
  /** Only the first result counts. */
  finish(result: CallResult): void;
}

export type CallResult =
  | { kind: 'response'; body: Buffer }
  /** A process took the event and failed. The fields are those of a Lambda function error. */
  | { kind: 'error'; errorType: string; errorMessage: string }
  /** No process took the event. */
  | { kind: 'not_started'; message: string };
