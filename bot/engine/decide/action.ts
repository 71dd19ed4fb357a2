import type { RunEvent } from '../record/events.ts';

/** Work that needs the world outside. Each ends by giving events to record. */
export type Chore = 'admit' | 'fetch' | 'start' | 'plan' | 'lock' | 'unlock' | 'keep_authority' | 'tell_admins';

export type Action =
  | { do: 'record'; event: RunEvent }
  | { do: 'call'; step: string; op: 'run' | 'undo' | 'poll' | 'cancel' }
  | { do: 'chore'; chore: Chore };

export interface Moment {
  now: number;
  /** How long a question stays open. */
  promptMs: number;
}

export function record(event: RunEvent): Action {
  return { do: 'record', event };
}
