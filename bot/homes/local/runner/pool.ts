import type { Call } from './call.ts';
import { type ProcessOptions, SkillProcess } from './skill-process.ts';

export interface PoolOptions extends ProcessOptions {
  size: number;
  idleMs: number;
}

/** Waiting this long for a warm process is cheaper than starting another. */
const TOLERABLE_WAIT_MS = 200;
/** Lambda's own limit on start-up. A skill with a longer timeout gets that long. */
const MIN_START_LIMIT_MS = 10_000;
/** A process that a burst left over stays for this share of the time that the last one does. */
const SPARE_SHARE = 0.1;
const REVIEW_MS = { whileCallsWait: 50, otherwise: 1000 };

/** The processes of one version of one skill, and the calls that wait for them. */
export class Pool {
  /** A retired pool still serves its calls, but keeps no process warm. */
  #isRetired = false;
  readonly #options: PoolOptions;
  readonly #processes = new Set<SkillProcess>();
  /** Processes whose start has outlasted a call. They may yet come up, but nobody waits for them. */
  readonly #laggards = new WeakSet<SkillProcess>();
  #queue: Call[] = [];
  #lastCallMs = 0;
  /** How long this thread had been idle when each process took its latest call. */
  readonly #idleAtCall = new WeakMap<SkillProcess, number>();
  #timer?: NodeJS.Timeout;

  constructor(options: PoolOptions) {
    this.#options = options;
  }

  add(call: Call): void {
    this.#queue.push(call);
    this.#review();
  }

  /** Ends a call whose deadline has passed, wherever it is. */
  expire(call: Call): void {
    if (this.#queue.includes(call)) {
      const starting = this.#inPhase('starting');
      const cause = starting.length > 0 ? 'its process was still starting' : 'all of its processes were busy';
      for (const process of starting) this.#laggards.add(process);
      this.#refuse([call], `the time limit passed while ${cause}.`);
    }
    for (const process of this.#processes) {
      if (process.call === call) process.stop('the time limit passed', 'Sandbox.Timedout');
    }
    this.#review();
  }

  setRetired(isRetired: boolean): void {
    this.#isRetired = isRetired;
    this.#review();
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    this.#refuse(this.#queue, 'the bot is shutting down.');
    for (const process of this.#processes) process.stop('the bot shut down');
    await Promise.all([...this.#processes].map(({ gone }) => gone));
  }

  #review(): void {
    this.#dispatch();
    this.#shrink();
    this.#grow();
    clearTimeout(this.#timer);
    if (this.#living().length === 0) return;
    const delayMs = this.#queue.length > 0 ? REVIEW_MS.whileCallsWait : REVIEW_MS.otherwise;
    this.#timer = setTimeout(() => this.#review(), Math.min(delayMs, this.#options.idleMs));
  }

  /** The most recently used process goes first, so that spare ones stay idle and are stopped. */
  #dispatch(): void {
    for (const process of this.#ready()) {
      const call = this.#queue.shift();
      if (!call) return;
      this.#idleAtCall.set(process, idleTimeMs());
      process.take(call);
    }
  }

  #shrink(): void {
    const { idleMs, manifest } = this.#options;
    const startLimitMs = Math.max(MIN_START_LIMIT_MS, manifest.timeout_ms);
    const isDrained = this.#isRetired && this.#queue.length === 0;
    const [latest] = this.#ready();
    for (const process of this.#inPhase('starting', 'idle', 'returning')) {
      const warmMs = process === latest ? idleMs : idleMs * SPARE_SHARE;
      const limitMs = process.isReady ? warmMs : startLimitMs;
      if (isDrained || ageMs(process) > limitMs) process.stop();
    }
  }

  /** Starts as many processes as would get through the work at hand in a tolerable time, and at least one. */
  #grow(): void {
    const [first] = this.#queue;
    if (!first) return;
    const occupied = this.#inPhase('idle', 'busy', 'returning');
    const calls = this.#queue.length + occupied.length;
    const callMs = Math.max(
      this.#lastCallMs,
      occupied.length > 0 ? Math.min(...occupied.map((it) => this.#waitedMs(it))) : 0,
    );
    const wanted = Math.min(calls, Math.ceil((calls * callMs) / TOLERABLE_WAIT_MS) || 1);

    const coming = this.#inPhase('starting').filter((process) => !this.#laggards.has(process));
    const missing = Math.min(wanted - occupied.length - coming.length, this.#options.size - this.#living().length);
    for (let count = 0; count < missing; count++) this.#start(first.runId);
  }

  /** How long the bot has had nothing to do during a call. While the bot itself is behind, more processes cannot help. */
  #waitedMs(process: SkillProcess): number {
    return Math.min(ageMs(process), idleTimeMs() - (this.#idleAtCall.get(process) ?? 0));
  }

  #start(runId: string): void {
    const listener = {
      changed: () => this.#review(),
      replied: () => {
        this.#lastCallMs = this.#waitedMs(process);
      },
      // Each failed start costs one call, so a broken skill is never restarted in a loop.
      failedToStart: (reason: string) => this.#refuse(this.#queue.slice(0, 1), reason),
    };
    const process: SkillProcess = new SkillProcess(this.#options, listener, runId);
    this.#processes.add(process);
    process.gone.then(() => this.#processes.delete(process));
  }

  #refuse(calls: Call[], reason: string): void {
    this.#queue = this.#queue.filter((call) => !calls.includes(call));
    for (const call of calls) call.finish({ kind: 'not_started', message: `The skill did not start: ${reason}` });
  }

  /** The most recently used comes first. */
  #ready(): SkillProcess[] {
    return this.#living()
      .filter(({ isReady }) => isReady)
      .sort((a, b) => b.since - a.since);
  }

  #living(): SkillProcess[] {
    return [...this.#processes].filter(({ phase }) => phase !== 'stopped');
  }

  #inPhase(...phases: SkillProcess['phase'][]): SkillProcess[] {
    return [...this.#processes].filter(({ phase }) => phases.includes(phase));
  }
}

function ageMs({ since }: SkillProcess): number {
  return performance.now() - since;
}

function idleTimeMs(): number {
  return performance.eventLoopUtilization().idle;
}
