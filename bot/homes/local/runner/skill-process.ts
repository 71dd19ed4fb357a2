import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Manifest } from '../../../catalog/registry/manifest.ts';
import type { ProcessSource } from '../../../catalog/registry/source.ts';
import { messageOf } from '../../../errors.ts';
import type { SkillEvent } from '../../../skill-api/protocol.ts';
import { redactor } from '../../../skill-api/redact.ts';
import type { Call, CallResult } from './call.ts';
import { secretRedactor, skillEnvironment, type Variables } from './environment.ts';
import { LAUNCH_FAULTS, launchOf } from './launch.ts';
import { readLines } from './output-lines.ts';
import { type Poll, serveRuntimeApi } from './runtime-api.ts';
import type { Watchdog } from './watchdog.ts';

export interface ProcessOptions {
  manifest: Manifest;
  source: ProcessSource;
  settings: Variables;
  /** Each process gets a folder of its own in here. */
  homes: string;
  log: Logger;
  watchdog: Watchdog;
}

export interface ProcessListener {
  changed(): void;
  replied(): void;
  failedToStart(reason: string): void;
}

/** `returning` is the time between a reply and the request for the next event. */
type Phase = 'starting' | 'idle' | 'busy' | 'returning' | 'stopped';

/** How long an ended process's last output may take to arrive. */
const LAST_OUTPUT_MS = 250;
const FULL_DISK_MS = 250;
const ERROR_LINES = 8;

/** One child process of a skill, in a process group of its own, with its own Runtime API and home folder. */
export class SkillProcess {
  phase: Phase = 'starting';
  /** When the phase began, by `performance.now()`. */
  since = performance.now();
  /** The call in progress. */
  call?: Call;
  /** Resolves once nothing of it is left. Never rejects. */
  readonly gone: Promise<void>;

  readonly #options: ProcessOptions;
  readonly #listener: ProcessListener;
  readonly #redactSecrets: (text: string) => string;
  #poll?: Poll;
  #pid?: number;
  /** Outlasts the call, since output can arrive after the reply. */
  #runId: string;
  #errorLines: string[] = [];
  /** People's tokens, of this call and the one before, whose output may be late. */
  #tokens: string[] = [];

  constructor(options: ProcessOptions, listener: ProcessListener, runId: string) {
    this.#options = options;
    this.#listener = listener;
    this.#runId = runId;
    this.#redactSecrets = secretRedactor(options.manifest, options.settings);
    this.gone = this.#live().catch((error: unknown) => this.#fail(messageOf(error)));
  }

  get isReady(): boolean {
    return this.phase === 'idle' && Boolean(this.#poll?.isOpen());
  }

  take(call: Call): void {
    this.call = call;
    this.#runId = call.runId;
    this.#errorLines = [];
    if (this.#options.manifest.uses.connection) {
      const { context }: Partial<SkillEvent> = JSON.parse(String(call.payload));
      this.#tokens = [...this.#tokens.slice(-1), context?.connection?.access_token ?? ''];
    }
    this.#enter('busy');
    this.#poll?.answer(call);
  }

  /** Kills the process and all that it started. A call in progress fails with the error given. */
  stop(errorMessage = 'its process was stopped', errorType = ''): void {
    this.#finishCall({ kind: 'error', errorType, errorMessage });
    this.#enter('stopped');
    if (this.#pid) this.#options.watchdog.kill(this.#pid);
  }

  async #live(): Promise<void> {
    const api = await serveRuntimeApi(this.#options.manifest.id, {
      polled: (poll) => this.#polled(poll),
      holds: (callId) => this.call?.id === callId,
      reported: (result) => {
        this.#listener.replied();
        this.#finishCall(result);
        this.#enter('returning');
      },
      failedToStart: (reason) => this.#fail(reason),
    });
    let home: string | undefined;
    try {
      home = await this.#makeHome();
      if (this.phase !== 'stopped') this.#fail(await this.#run(home, api.host));
    } finally {
      await api.close();
      if (home) await rm(home, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** A full disk delays a start, and fails no step. */
  async #makeHome(): Promise<string> {
    for (;;) {
      try {
        return await mkdtemp(join(this.#options.homes, 'p'));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC' || this.phase === 'stopped') throw error;
        await sleep(FULL_DISK_MS);
      }
    }
  }

  /** Runs the command to its end, and says how it ended. */
  async #run(home: string, runtimeApi: string): Promise<string> {
    const { manifest, source, settings, watchdog } = this.#options;
    const unrunnable = (code: string): string =>
      `${source.command[0]} cannot be run from ${source.folder} (${code}). Install it, or correct the skill's command`;
    const [program, args] = launchOf(source.command);
    const env = skillEnvironment(manifest, settings, { folder: source.folder, home, runtimeApi });
    const child = spawn(program, args, { cwd: source.folder, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    if (!child.pid) {
      const [{ code }] = await once(child, 'error');
      return unrunnable(code);
    }

    this.#pid = child.pid;
    watchdog.watch(child.pid);
    readLines(child.stdout, (line) => this.#logLine('stdout', line));
    readLines(child.stderr, (line) => this.#logLine('stderr', line));
    const closed = new Promise((resolve) => child.on('close', resolve));
    const [status, signal] = await once(child, 'exit');
    this.#poll = undefined;
    watchdog.kill(child.pid);

    await Promise.race([closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
    for (const output of [child.stdout, child.stderr]) output.destroy();
    const launchFault = this.phase === 'starting' && LAUNCH_FAULTS[status];
    if (launchFault) return [unrunnable(launchFault), ...this.#errorLines].join('\n');
    const ending = signal ? `was killed by ${signal}` : `exited with status ${status}`;
    return [`its process ${ending}.`, ...this.#errorLines].join('\n');
  }

  #polled(poll: Poll): void {
    if (this.phase === 'stopped') return;
    if (this.phase === 'busy') this.#fail('it asked for the next event without replying');
    else {
      this.#poll = poll;
      this.#enter('idle');
      this.#listener.changed();
    }
  }

  #fail(reason: string): void {
    const wasStarting = this.phase === 'starting';
    this.stop(reason);
    if (wasStarting) this.#listener.failedToStart(this.#redact(reason));
    this.#listener.changed();
  }

  #finishCall(result: CallResult): void {
    this.call?.finish(
      result.kind === 'error' ? { ...result, errorMessage: this.#redact(result.errorMessage) } : result,
    );
    this.call = undefined;
  }

  #redact(text: string): string {
    return redactor(this.#tokens)(this.#redactSecrets(text));
  }

  #enter(phase: Phase): void {
    this.phase = phase;
    this.since = performance.now();
  }

  #logLine(stream: 'stdout' | 'stderr', line: string): void {
    const { log, manifest } = this.#options;
    const text = this.#redact(line);
    if (stream === 'stderr') this.#errorLines = [...this.#errorLines, text.slice(0, 200)].slice(-ERROR_LINES);
    log.info({ run: this.#runId, skill: manifest.id, stream }, '%s', text);
  }
}
