import { createHash } from 'node:crypto';

export interface Fault {
  /** Answers 200 with `ok: false` and this error. */
  error?: string;
  /** Answers with this HTTP status, or with 0 drops the connection. Default: 429 with `retryAfter`, otherwise 500. */
  status?: number;
  /** In seconds, as in the header. */
  retryAfter?: number;
  /** The call takes effect and only its reply is lost. */
  afterEffect?: boolean;
  /** How many calls fail. Default: one. */
  times?: number;
}

export interface RandomFaults {
  /** The share of calls that fail, from 0 to 1. */
  rate: number;
  seed: number;
  /** Default: every method. */
  methods?: string[];
}

const EVERYDAY_FAULTS: Fault[] = [
  { status: 429, retryAfter: 1 },
  { status: 503 },
  { error: 'internal_error' },
  { status: 500, afterEffect: true },
];

/** Decides which Web API calls fail. */
export class Faults {
  readonly #planned: { method: string; fault: Fault; left: number }[] = [];
  #random: RandomFaults = { rate: 0, seed: 0 };
  #draws = 0;

  failNext(method: string, fault: Fault = {}): void {
    this.#planned.push({ method, fault, left: fault.times ?? 1 });
  }

  failRandomly(random: RandomFaults): void {
    this.#random = random;
    this.#draws = 0;
  }

  clear(): void {
    this.#planned.length = 0;
    this.failRandomly({ rate: 0, seed: 0 });
  }

  take(method: string): Fault | undefined {
    const planned = this.#planned.find((each) => each.method === method && each.left > 0);
    if (!planned) return this.#draw(method);
    planned.left -= 1;
    return planned.fault;
  }

  #draw(method: string): Fault | undefined {
    const { rate, seed, methods } = this.#random;
    if (rate === 0 || (methods && !methods.includes(method))) return undefined;
    const bytes = createHash('sha256')
      .update(`${seed}:${this.#draws++}`)
      .digest();
    const fails = bytes.readUInt32BE(0) / 2 ** 32 < rate;
    return fails ? EVERYDAY_FAULTS[bytes.readUInt8(4) % EVERYDAY_FAULTS.length] : undefined;
  }
}
