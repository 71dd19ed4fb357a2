import { isRecord } from '../is-record.ts';
import type { Known } from './known-results.ts';
import type { Message } from './model/model.ts';
import type { FunctionNames } from './names.ts';
import type { Brief, Round } from './planner.ts';

/** A stretch of a result that the model asked to read, `among` so many in one reply. */
export interface Page {
  role: 'page';
  callId: string;
  step: string;
  path: string;
  offset: number;
  among: number;
}

/** A message, or the place of a tool result that is worded when a prompt is made. */
export type Entry = Message | Page | { role: 'step'; callId: string; step: string } | { role: 'reply'; callId: string };

/** What one round leaves for the next, in the journal. It has the same form under either protocol. */
export interface Transcript {
  version: 1;
  entries: Entry[];
  /** The ids of tools that a search or a call brought up, which stay on offer. */
  found: string[];
  /** Steps that were given a private result. They might repeat it, so theirs are private too. */
  derived: string[];
  /** Replies in a row that had to go back to the model. */
  strikes: number;
  /** The round only read on in a result, and so counts against no bound of the run. */
  isReading?: boolean;
}

/** A round while it is being planned. It may take several completions. */
export interface Planning {
  brief: Brief;
  known: Known;
  names: FunctionNames;
  transcript: Transcript;
  /** How long a prompt may be. It falls when the server refuses one. */
  budgetTokens: number;
}

export function transcriptOf(round: Round | undefined): Transcript {
  const stored = round?.transcript;
  return isTranscript(stored) ? stored : { version: 1, entries: [], found: [], derived: [], strikes: 0 };
}

export function derivedSteps(rounds: Round[]): Set<string> {
  return new Set(rounds.flatMap((round) => transcriptOf(round).derived));
}

function isTranscript(value: unknown): value is Transcript {
  return isRecord(value) && value.version === 1;
}
