import { setTimeout as sleep } from 'node:timers/promises';
import { FolderInUseError } from './data-folder.ts';

/** How long a server has to finish its calls and let go of the data folder, or a command to end. */
export const HANDOVER_MS = 30_000;
export const LOOK_MS = 100;

/** Tries again while another process holds the folder without answering, as it does while it starts or stops. */
export async function afterHandover<T>(attempt: () => Promise<T>): Promise<T> {
  const giveUpAt = performance.now() + HANDOVER_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof FolderInUseError) || performance.now() > giveUpAt) throw error;
      await sleep(LOOK_MS);
    }
  }
}
