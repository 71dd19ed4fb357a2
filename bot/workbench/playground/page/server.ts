import { useEffect, useState } from 'preact/hooks';
import type { RunView } from '../../../engine/report/view.ts';
import type { SlackFile } from '../../fake-slack/model.ts';
import type { Action, Outcome, Snapshot } from '../protocol.ts';

const RUN_POLL_MS = 1000;
const UNREACHABLE = { problem: 'The playground is not answering. Is it still running?' };

export function fileUrl({ id }: Pick<SlackFile, 'id'>): string {
  return `/files/${encodeURIComponent(id)}`;
}

export function sendAction(user: string, action: Action, form = new FormData()): Promise<Outcome> {
  form.set('action', JSON.stringify(action));
  return fetchJson(`/users/${user}/actions`, { method: 'POST', body: form });
}

export function useSnapshot(user: string): { snapshot?: Snapshot; isOnline: boolean } {
  const [snapshot, setSnapshot] = useState<Snapshot>();
  const [isOnline, setOnline] = useState(true);
  useEffect(() => {
    const events = new EventSource(`/users/${user}/events`);
    events.onmessage = ({ data }) => setSnapshot(JSON.parse(data));
    events.onopen = () => setOnline(true);
    events.onerror = () => setOnline(false);
    return () => events.close();
  }, [user]);
  return { snapshot, isOnline };
}

/** Keeps asking until the run has ended, since not every change to a run changes a message. */
export function useRun(id: string): RunView | { problem: string } | undefined {
  const [run, setRun] = useState<RunView | { problem: string }>();
  useEffect(() => {
    let isWatching = true;
    async function load(): Promise<void> {
      if (!isWatching) return;
      const loaded = await fetchJson<RunView>(`/runs/${encodeURIComponent(id)}`);
      setRun(loaded);
      if ('problem' in loaded || !loaded.ended_at) setTimeout(load, RUN_POLL_MS);
    }
    void load();
    return () => {
      isWatching = false;
    };
  }, [id]);
  return run;
}

async function fetchJson<T>(url: string, init?: RequestInit): Promise<T | { problem: string }> {
  try {
    return await (await fetch(url, init)).json();
  } catch {
    return UNREACHABLE;
  }
}
