import { setTimeout as sleep } from 'node:timers/promises';
import type { Action, Outcome, Snapshot } from '../../bot/workbench/playground/protocol.ts';

/** Does over HTTP what the playground's page does. */
export function playgroundClient(url: string, user = 'member') {
  async function snapshot(): Promise<Snapshot> {
    const decoder = new TextDecoder();
    let stream = '';
    for await (const chunk of (await fetch(`${url}/users/${user}/events`)).body ?? []) {
      stream += decoder.decode(chunk, { stream: true });
      if (stream.endsWith('}\n\n')) break;
    }
    return JSON.parse(stream.slice(stream.indexOf('data: ') + 6, stream.indexOf('}\n\n') + 1));
  }
  return {
    snapshot,
    async act(action: Action, files: Record<string, Blob> = {}): Promise<Outcome> {
      const body = new FormData();
      for (const [name, content] of Object.entries(files)) body.append('files', content, name);
      body.set('action', JSON.stringify(action));
      const post = { method: 'POST', headers: { origin: url }, body, redirect: 'error' } as const;
      return (await fetch(`${url}/users/${user}/actions`, post)).json() as Promise<Outcome>;
    },
    /** Waits for the bot's message in a thread whose key starts so, and returns the thread. */
    async threadWith(ts: string | undefined, key: string) {
      for (const giveUpAt = Date.now() + 400_000; Date.now() < giveUpAt; await sleep(250)) {
        const thread = (await snapshot()).messages.filter(({ thread_ts }) => thread_ts === ts);
        if (thread.some(({ metadata }) => String(metadata?.event_payload.key).startsWith(key))) return thread;
      }
      throw new Error(`No ${key} came.`);
    },
  };
}
