import type { RunEvent } from '../record/events.ts';

/** An action made ready: the write before it, and the effect that gives the write after. */
export interface Job {
  before: RunEvent[];
  /** Never rejects. Absent when `before` is all there is to do. */
  run?(): Promise<RunEvent[]>;
  /** Called in place of `run` when `before` could not be stored. */
  abandon?(): Promise<void>;
}

/** Whether the worker has this much time left. */
export type Fits = (neededMs: number) => boolean;
