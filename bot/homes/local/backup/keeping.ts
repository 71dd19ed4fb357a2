import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenFolder } from '../folder/open-folder.ts';
import { HANDOVER_MS, LOOK_MS } from '../handover.ts';
import { takeSnapshot } from './snapshot.ts';

/** What the owner of a data folder does for `backup` and `restore`, which do the rest themselves. */
export interface Keeping {
  /** Returns the name of a work folder that holds a frozen copy. */
  snapshot(pid: number): Promise<string>;
  /** A server stops, and starts again once this work folder is gone. A command ends by itself. */
  makeWay(work: string): Promise<void>;
}

/** A restore needs the data folder. A server closes its bot, awaits `over`, and opens it again. */
export interface Displacement {
  over(): Promise<void>;
}

export function keepingOf(folder: OpenFolder): { keeping: Keeping; displaced: Promise<Displacement> } {
  let displace: (displacement: Displacement) => void;
  const displaced = new Promise<Displacement>((resolve) => {
    displace = resolve;
  });
  async function untilGone(work: string): Promise<void> {
    const giveUpAt = performance.now() + HANDOVER_MS;
    while (existsSync(join(folder.path, basename(work))) && performance.now() < giveUpAt) await sleep(LOOK_MS);
  }
  const keeping: Keeping = {
    snapshot: (pid) => takeSnapshot(folder, pid),
    makeWay: async (work) => displace({ over: () => untilGone(work) }),
  };
  return { keeping, displaced };
}
