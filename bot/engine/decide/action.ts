import type { RunEvent } from '../record/events.ts';
import { type Notice, queueOf } from '../record/notices.ts';

/** Work that needs the world outside. Each ends by giving events to record. */
export type Chore =
  'admit' | 'fetch' | 'start' | 'plan' | 'lock' | 'unlock' | 'keep_authority' | 'tell_admins' | 'nudge_followers';

export type Action =
  | { do: 'record'; event: RunEvent }
  | { do: 'call'; step: string; op: 'run' | 'undo' | 'poll' | 'cancel' }
  | { do: 'ask'; question: Extract<RunEvent, { kind: 'question' }> }
  | { do: 'chore'; chore: Chore }
  | { do: 'post'; notice: Notice };

export interface Moment {
  now: number;
  /** How long a question stays open. */
  promptMs: number;
  /** The lanes in which an action is under way. */
  busy: ReadonlySet<string>;
}

/** A lane holds one action at a time. Each step has its own, the chores share one, and so does each queue of notices. */
export function laneOf(action: Action): string {
  if (action.do === 'post') return queueOf(action.notice);
  return action.do === 'call' ? `call:${action.step}` : action.do;
}

export function record(event: RunEvent): Action {
  return { do: 'record', event };
}
