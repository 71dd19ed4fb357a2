import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Writable } from 'node:stream';
import type { Logger } from 'pino';

/** Each line lists the live process groups. The pipe ends when the bot does, however it dies. */
const SCRIPT =
  'trap "" TERM; while read -r line; do live=$line; done; for group in $live; do kill -s KILL -- "-$group"; done';

/** One small shell that kills the skills' processes if the bot cannot. It starts with the first of them. */
export class Watchdog {
  readonly #groups = new Set<number>();
  readonly #log: Logger;
  #shell?: ChildProcessByStdio<Writable, null, null>;

  constructor(log: Logger) {
    this.#log = log;
  }

  watch(group: number): void {
    this.#groups.add(group);
    this.#report();
  }

  /** Kills a process group, once: its number may soon belong to someone else. */
  kill(group: number): void {
    if (!this.#groups.delete(group)) return;
    try {
      process.kill(-group, 'SIGKILL');
    } catch {
      // Every process in it has already ended.
    }
    this.#report();
  }

  async close(): Promise<void> {
    const shell = this.#shell;
    if (!shell) return;
    shell.stdin.end();
    await once(shell, 'close');
  }

  #report(): void {
    this.#shell ??= this.#start();
    this.#shell.stdin?.write(`${[...this.#groups].join(' ')}\n`);
  }

  #start(): ChildProcessByStdio<Writable, null, null> {
    // Detached, so that a signal to the bot's whole process group spares it.
    const shell = spawn('/bin/sh', ['-c', SCRIPT], { stdio: ['pipe', 'ignore', 'ignore'], detached: true, env: {} });
    const warn = (err: Error): void => this.#log.warn({ err }, 'The watchdog of skill processes failed');
    shell.on('error', warn).stdin?.on('error', warn);
    return shell.on('close', () => {
      this.#shell = undefined;
    });
  }
}
