import { EventEmitter, once } from 'node:events';
import type { Answer, Question } from '../../../skill-api/protocol.ts';
import { withoutFetchedSecrets } from '../../../skill-api/secrets.ts';
import { disclose, enclose, HEARTBEAT_MS, type Inbox, type Order, type Outcome, type Status } from '../mailbox.ts';

/** A call that ends sooner touches no mailbox. */
const TICK_MS = 700;

/** The function's end of one call's mailbox, and the clock on the server's silence. */
export class Line {
  answers: Answer[];
  /** Aborts with `cancelled`, `silent` or `overtime` as its reason. */
  readonly signal: AbortSignal;

  readonly #order: Order;
  readonly #deadline: number;
  readonly #abort = new AbortController();
  readonly #news = new EventEmitter();
  readonly #timer: NodeJS.Timeout;
  #status: Omit<Status, 'at'>;
  #written?: { status: object; at: number };
  #heardAt = Date.now();
  #ticking?: Promise<void>;

  constructor(order: Order, message: string, deadline: number) {
    this.#order = order;
    this.#deadline = deadline;
    this.#status = { message };
    this.answers = order.answers;
    this.signal = this.#abort.signal;
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
  }

  /** The server has shown that it is at work. */
  heard(message = this.#status.message): void {
    this.#heardAt = Date.now();
    if (message !== this.#status.message) this.#status = { ...this.#status, message };
  }

  /** Puts a question to the requester. Resolves once there is another answer. */
  async ask(question: Question): Promise<void> {
    this.#status = { ...this.#status, waiting: { question, answers: this.answers.length } };
    this.#tick();
    await once(this.#news, 'answer', { signal: this.signal });
    this.#status = { message: this.#status.message };
    this.heard();
  }

  /** Whoever has seen a status may no longer hold the Invoke, so the outcome goes the same way. */
  async end(outcome: Outcome): Promise<void> {
    clearInterval(this.#timer);
    await this.#ticking;
    if (this.#written) await this.#write({ message: '', outcome }).catch(console.error);
  }

  #tick(): void {
    const now = Date.now();
    if (now > this.#deadline) this.#abort.abort('overtime');
    if (!this.#status.waiting && now - this.#heardAt > this.#order.patienceMs) this.#abort.abort('silent');
    this.#ticking ??= this.#exchange()
      .catch(console.error)
      .finally(() => {
        this.#ticking = undefined;
      });
  }

  async #exchange(): Promise<void> {
    const { key, inboxUrl } = this.#order.mailbox;
    const isDue = this.#written?.status !== this.#status || Date.now() - this.#written.at > HEARTBEAT_MS;
    if (isDue) await this.#write(this.#status);

    const response = await fetch(inboxUrl, { signal: AbortSignal.timeout(HEARTBEAT_MS) });
    const bytes = Buffer.from(await response.arrayBuffer());
    if (!response.ok) return;
    const { answers, cancelled } = disclose<Inbox>(key, bytes);
    if (cancelled) this.#abort.abort('cancelled');
    if (answers.length <= this.answers.length) return;
    this.answers = answers;
    this.#news.emit('answer');
  }

  async #write(status: Omit<Status, 'at'>): Promise<void> {
    const { key, statusUrl } = this.#order.mailbox;
    const at = Date.now();
    this.#written = { status, at };
    const body = enclose(key, withoutFetchedSecrets({ ...status, at }));
    const response = await fetch(statusUrl, { method: 'PUT', body, signal: AbortSignal.timeout(HEARTBEAT_MS * 2) });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`The file store answered ${response.status} to a call's status.`);
  }
}
