/** The bot's end of a call to an MCP tool. `catalog/mcp/mailbox.ts` says why there is a mailbox. */
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import {
  disclose,
  enclose,
  HEARTBEAT_MS,
  type Inbox,
  type Order,
  type Outcome,
  type Resume,
  type Status,
} from '../../catalog/mcp/mailbox.ts';
import { effectOf } from '../../catalog/registry/effect.ts';
import type { Skill } from '../../catalog/registry/registry.ts';
import type { McpSource, PinnedTool, ProcessSkill } from '../../catalog/registry/source.ts';
import { messageOf } from '../../errors.ts';
import { MAX_TIMEOUT_MS } from '../../skill-api/declaration.ts';
import type { Question, Reply } from '../../skill-api/protocol.ts';
import type { FileStore } from '../../store/files/file-store.ts';
import { runFolder } from '../../store/files/run-files.ts';
import { keyedHash } from '../../store/journal/chain.ts';
import type { ClearedEvent, Invocation, Invoker } from './invoker.ts';

const LOOK_MS = 250;
/** How long one op follows a call, before the engine gets to show its progress and to hear a cancel. */
const STRETCH_MS = 1_500;

interface Handle {
  box: string;
  /** The Invoke for this mailbox is yet to be made. */
  resume?: Resume;
  /** An undo that resumes sends what it began with, however its mapping has been edited meanwhile. */
  undo?: PinnedTool['undo'];
  cancelled?: boolean;
}

interface Parts {
  invoke: Invoker<ProcessSkill>;
  files: FileStore;
  /** The bot's, from which each mailbox gets its own. */
  key: string;
  /** This one process makes every call, so one that it does not hold has died with an earlier process. */
  isAlone?: boolean;
  /** The Invokes that this process holds, by mailbox. Any other is known only by its status. */
  held: LRUCache<string, Promise<Invocation>>;
}

/** Calls a tool in its server's own function. */
export function mcpInvoker(parts: Omit<Parts, 'held'>): Invoker<Skill<McpSource>> {
  const held: Parts['held'] = new LRUCache({ ttl: MAX_TIMEOUT_MS * 2, ttlAutopurge: true });
  return (skill, event) => new ToolOp({ ...parts, held }, skill, event).perform();
}

/** One op on a call, which may begin it, follow it for a while or stop it. */
class ToolOp {
  readonly #parts: Parts;
  readonly #skill: Skill<McpSource>;
  readonly #event: ClearedEvent;
  readonly #handle: Handle;
  readonly #who: string;
  readonly #key: string;
  readonly #writes: boolean;
  readonly #undo: PinnedTool['undo'];
  readonly #startedAt = Date.now();

  constructor(parts: Parts, skill: Skill<McpSource>, event: ClearedEvent) {
    this.#parts = parts;
    this.#skill = skill;
    this.#event = event;
    this.#handle = (event.handle as Handle | undefined) ?? newHandle();
    this.#undo = event.output === undefined ? undefined : (this.#handle.undo ?? skill.source.tool.undo);
    this.#who = `The MCP server ${skill.manifest.domain}`;
    this.#key = keyedHash(parts.key, `mailbox ${this.#handle.box}`);
    this.#writes = event.op !== 'health' && effectOf(skill.manifest, event.input) !== 'none';
  }

  async perform(): Promise<Invocation> {
    const { op } = this.#event;
    try {
      // An inbox shows that the call was resumed already, by a worker whose reply was never recorded.
      const isToResume = this.#handle.resume && !(await this.#parts.files.get(this.#path('inbox')));
      if (op === 'cancel') {
        await this.#send({ cancelled: true });
        if (!this.#writes || isToResume) return this.#replied({ code: 200, message: 'Cancelled.' });
        return this.#pending(`${this.#who} was told to stop.`, { box: this.#handle.box, cancelled: true });
      }
      if (isToResume) await this.#send();
      if (op !== 'poll' || isToResume) await this.#begin();
      let result: Invocation | undefined;
      while (!result) result = await this.#look();
      return result;
    } catch (error) {
      const message = `The call to ${this.#skill.manifest.id} could not be followed: ${messageOf(error)}`;
      return this.#parts.held.has(this.#handle.box)
        ? this.#pending(message)
        : { kind: 'lost', cause: 'connection', message };
    }
  }

  async #begin(): Promise<void> {
    const { files, held, invoke } = this.#parts;
    const { manifest, source } = this.#skill;
    const { op, input, output, answers = [], context } = this.#event;
    const [statusUrl, inboxUrl] = await Promise.all([
      files.signedUrl('PUT', this.#path('status'), MAX_TIMEOUT_MS),
      files.signedUrl('GET', this.#path('inbox'), MAX_TIMEOUT_MS),
    ]);
    const order = {
      tool: { ...source.tool, undo: this.#undo },
      ...{ input, answers, writes: this.#writes, resume: this.#handle.resume },
      undoes: output === undefined ? undefined : { output },
      onlyChecks: op === 'health',
      patienceMs: manifest.timeout_ms,
      beginBy: Date.parse(context.deadline),
      mailbox: { key: this.#key, statusUrl, inboxUrl },
    } satisfies Order;
    const whole = { ...context, deadline: new Date(this.#startedAt + MAX_TIMEOUT_MS).toISOString() };
    const sent: ClearedEvent = { ...this.#event, op: 'run', input: order, output: undefined, context: whole };
    held.set(this.#handle.box, invoke(source.server, sent));
  }

  /** Undefined while there is nothing to tell. */
  async #look(): Promise<Invocation | undefined> {
    const { held, files } = this.#parts;
    const invocation = held.get(this.#handle.box);
    const back = await Promise.race([
      ...(invocation ? [invocation] : []),
      sleep(LOOK_MS, undefined, { ref: !invocation }),
    ]);
    if (back?.kind === 'replied') return this.#ended(back.reply.code === 200 ? (back.reply.data as Outcome) : back);

    const bytes = await files.get(this.#path('status'));
    const status = bytes && disclose<Status>(this.#key, bytes);
    if (status?.outcome) return this.#ended(status.outcome);
    const isAlive = !this.#parts.isAlone && status && Date.now() - status.at < HEARTBEAT_MS * 4;
    // On AWS a worker's connection ends with its turn, and the function goes on.
    if (back && !(isAlive && back.kind === 'lost' && back.cause === 'connection')) return this.#ended(back);
    if (back) held.delete(this.#handle.box);

    if (status && this.#event.op !== 'health') {
      return isAlive || invocation ? this.#news(status) : this.#giveUp('connection', 'was cut off during the call');
    }
    const isLate = Date.now() > Date.parse(this.#event.context.deadline);
    return isLate ? this.#giveUp('timeout', 'did not answer in time') : undefined;
  }

  async #news({ waiting, message }: Status): Promise<Invocation | undefined> {
    if (waiting && !this.#handle.cancelled) {
      const { question, answers } = waiting;
      if (answers === (this.#event.answers?.length ?? 0)) return this.#pending(question.text, undefined, question);
      await this.#send();
    }
    return Date.now() - this.#startedAt > STRETCH_MS ? this.#pending(message) : undefined;
  }

  async #giveUp(cause: 'connection' | 'timeout', what: string): Promise<Invocation> {
    await this.#send({ cancelled: true });
    return this.#ended({ kind: 'lost', cause, message: `${this.#who} ${what}.` });
  }

  #ended(outcome: Outcome | Invocation): Invocation {
    this.#parts.held.delete(this.#handle.box);
    if (outcome.kind === 'asks')
      return this.#pending(outcome.question.text, { ...newHandle(outcome.resume), undo: this.#undo }, outcome.question);
    if (outcome.kind === 'replied') return { ...this.#replied(outcome.reply), challenge: outcome.challenge };
    const message = outcome.message.startsWith(this.#who) ? outcome.message : `${this.#who}: ${outcome.message}`;
    return { ...outcome, message, final: true };
  }

  #pending(message: string, handle: Handle = { ...this.#handle, resume: undefined }, ask?: Question): Invocation {
    return this.#replied({ code: 202, message, data: { handle, retry_after_ms: 0 } }, ask);
  }

  #replied(reply: Reply, ask?: Question): Extract<Invocation, { kind: 'replied' }> {
    return { kind: 'replied', reply, durationMs: Date.now() - this.#startedAt, ask };
  }

  #send(more: Partial<Inbox> = {}): Promise<void> {
    return this.#parts.files.put(
      this.#path('inbox'),
      enclose(this.#key, { answers: this.#event.answers ?? [], ...more }),
    );
  }

  #path(name: 'status' | 'inbox'): string {
    return `${runFolder(this.#event.context.run_id)}calls/${this.#handle.box}.${name}`;
  }
}

function newHandle(resume?: Resume): Handle {
  return { box: randomBytes(8).toString('hex'), resume };
}
