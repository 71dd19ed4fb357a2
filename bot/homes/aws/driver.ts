/**
 * The driver on AWS is a state machine that loops: call the worker with a `DriverState`, wait as long as the answer says,
 * and call it again with that answer. It holds a run's id and a few numbers, never what anyone wrote.
 *
 *   RUN-LENGTH   the execution for one append from outside, so that waking twice starts it once
 *   RUN-DATE     the daily look at an open run
 *   RUN-xHASH    the successor of an execution that was handed over or failed
 */
import { ExecutionAlreadyExists, type SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import type { Rest } from '../../engine/work/advance.ts';
import { sha256 } from '../../store/files/run-files.ts';

export interface DriverState {
  version: 1;
  run: string;
  execution: string;
  /** How often this execution has called the worker. */
  turns: number;
  /** How many executions in a row failed before this one. */
  failures: number;
  sleptAtLength?: number;
  /** When to leave a long wait to a later execution, in epoch milliseconds. */
  until?: number;
}

export type Outcome =
  { next: 'stop'; reason: string } | { next: 'fail' } | (DriverState & { next: 'sleep'; waitSeconds: number });

/** Together these keep an execution under a year and 25,000 history events, even if every call is retried. */
export const MAX_TURNS = 300;
const MAX_WAIT_SECONDS = 86_400;

export class Executions {
  readonly #client: SFNClient;
  readonly #stateMachineArn: string;

  constructor(client: SFNClient, stateMachineArn: string) {
    this.#client = client;
    this.#stateMachineArn = stateMachineArn;
  }

  wake(run: string, length: number): Promise<void> {
    return this.#start({ version: 1, run, execution: `${run}-${length}`, turns: 0, failures: 0 });
  }

  /** Drives a run until the next day's look is sure to have begun, so that these do not pile up on a long wait. */
  lookAt(run: string, date: string): Promise<void> {
    const until = Date.parse(date) + 2 * MAX_WAIT_SECONDS * 1000;
    return this.#start({ version: 1, run, execution: `${run}-${date}`, turns: 0, failures: 0, until });
  }

  /** An execution has one successor, however often it is asked for. */
  succeed({ run, execution, failures, sleptAtLength, until }: DriverState): Promise<void> {
    const successor = `${run}-x${sha256(execution).slice(0, 16)}`;
    return this.#start({ version: 1, run, execution: successor, turns: 0, failures, sleptAtLength, until });
  }

  /** What the worker does for one call of the state machine. */
  async takeTurn(
    turn: DriverState,
    advance: (turn: DriverState) => Promise<Rest | { next: 'fail' }>,
  ): Promise<Outcome> {
    if (turn.turns >= MAX_TURNS) {
      await this.succeed({ ...turn, failures: 0 });
      return { next: 'stop', reason: 'handed over' };
    }
    const rest = await advance(turn);
    if (rest.next !== 'sleep') return rest;
    const isLeftToOthers = rest.sleptAtLength !== undefined && rest.wakeAt > (turn.until ?? Infinity);
    if (isLeftToOthers) return { next: 'stop', reason: 'waiting' };
    const waitSeconds = Math.min(Math.max(Math.ceil((rest.wakeAt - Date.now()) / 1000), 0), MAX_WAIT_SECONDS);
    return { ...turn, next: 'sleep', waitSeconds, turns: turn.turns + 1, sleptAtLength: rest.sleptAtLength };
  }

  async #start(turn: DriverState): Promise<void> {
    const request = { stateMachineArn: this.#stateMachineArn, name: turn.execution, input: JSON.stringify(turn) };
    try {
      await this.#client.send(new StartExecutionCommand(request));
    } catch (error) {
      if (!(error instanceof ExecutionAlreadyExists)) throw error;
    }
  }
}
