import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Notice } from '../engine/record/notices.ts';
import type { Request } from '../engine/record/request.ts';
import type { Run } from '../engine/record/run.ts';
import type { Surface } from '../engine/report/surface.ts';
import { messageOf } from '../errors.ts';
import { languageOfText } from '../language/choose.ts';
import { type Language, say, word } from '../language/line.ts';
import type { FrontDoor } from '../operations/front-door.ts';
import { unless, type Workspace } from './workspace.ts';

/** A run that posts within this time needs no other sign of life. */
const GRACE_MS = 200;
const REACTION = 'eyes';

const STATUS_AFTER: Partial<Record<Notice['kind'], string>> = {
  prompt: 'suspended',
  closed_prompt: 'processing',
  answer: 'active',
};

/** Shows that the bot is working: as an agent's status, or else as a reaction until the run's first message. */
export class Presence {
  readonly #workspace: Workspace;
  readonly #door: Pick<FrontDoor, 'config' | 'log'>;
  /** By run. `hasReacted` settles once nothing more is on its way to Slack. */
  readonly #begun = new LRUCache<string, { timer: AbortController; hasReacted: Promise<boolean> }>({ max: 5_000 });

  constructor(workspace: Workspace, door: Pick<FrontDoor, 'config' | 'log'>) {
    this.#workspace = workspace;
    this.#door = door;
  }

  begin(run: string, request: Request): void {
    if (!isShown(request) || this.#begun.has(run)) return;
    const timer = new AbortController();
    this.#begun.set(run, { timer, hasReacted: this.#show(request, timer.signal).catch(this.#shrug) });
  }

  /** The surface, with each message bringing the sign up to date. */
  around(surface: Surface): Surface {
    return {
      download: surface.download.bind(surface),
      refresh: surface.refresh.bind(surface),
      deliver: async (run, notice, maybeSent) => {
        const delivering = surface.deliver(run, notice, maybeSent);
        await Promise.allSettled([delivering, isShown(run.request) && this.#follow(run, notice).catch(this.#shrug)]);
        return delivering;
      },
    };
  }

  /** False if Slack refuses, as it does to an app that is not declared as an agent. */
  setStatus({ channel, thread }: Pick<Request, 'channel' | 'thread'>, status: string): Promise<boolean> {
    const setting = this.#workspace.client.agents.sessions.setStatus({
      channel_id: channel,
      thread_ts: thread,
      status,
    });
    return setting.then(() => true, this.#shrug);
  }

  async #show(request: Request, signal: AbortSignal): Promise<boolean> {
    const { channel, thread = '', ts = '' } = request;
    if (this.#door.config().slack.agent_view && (await this.setStatus(request, 'processing'))) return false;
    if (!(await sleep(GRACE_MS, true, { signal, ref: false }).catch(() => false))) return false;
    const { client } = this.#workspace;
    // Slack lets fewer reactions be removed than added.
    if (client.takeSpare('reactions.remove')) {
      const adding = client.reactions.add({ channel, timestamp: ts, name: REACTION }).catch(unless('already_reacted'));
      if (await adding.then(() => true, unless('missing_scope'))) return true;
    }
    // This needs no further scope, and the bot's next message clears it.
    await client.assistant.threads.setStatus({
      channel_id: channel,
      thread_ts: thread,
      status: word(say('status.working'), languageOf(request)),
    });
    return false;
  }

  async #follow({ id, request, deliveries, outcome }: Run, { kind }: Notice): Promise<void> {
    if (![...deliveries.values()].some(({ posted, waits }) => posted ?? waits)) {
      const begun = this.#begun.get(id);
      // The default reason is an error, whose stack would keep the whole run in memory.
      begun?.timer.abort('posted');
      // Without a record of it here, another process may have reacted.
      if (await (begun?.hasReacted ?? true)) {
        const reaction = { channel: request.channel, timestamp: request.ts ?? '', name: REACTION };
        await this.#workspace.client.reactions.remove(reaction).catch(this.#shrug);
      }
    }
    const status = STATUS_AFTER[kind];
    if (status && this.#door.config().slack.agent_view) await this.setStatus(request, outcome ? 'active' : status);
  }

  readonly #shrug = (error: unknown): false => {
    this.#door.log.debug({ reason: messageOf(error) }, 'The sign that the bot is working was not changed');
    return false;
  };
}

function isShown({ via, ask, unasked }: Request): boolean {
  return via === 'message' && ask.kind === 'text' && !unasked;
}

/** The run's own is not chosen yet. */
function languageOf({ ask }: Request): Language {
  return (ask.kind === 'text' && languageOfText(ask.text)) || 'en';
}
