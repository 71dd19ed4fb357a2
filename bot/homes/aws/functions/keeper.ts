import type { Removal, Removed } from '../../../operations/audit/keeper.ts';
import { freeLapsed } from '../../../operations/audit/lasting-storage.ts';
import { createKeeper } from '../../../operations/audit/remove.ts';
import { lastingBucket } from '../lasting-storage.ts';
import { ownStage } from '../own-stage.ts';

const stage = ownStage();
const storage = lastingBucket(stage.resources.storageBucket, stage.clientOptions);

/** The worker sends a removal. Any other event is the daily rule's. */
export async function handler(event: Removal | { time: string }): Promise<Removed> {
  const parts = { ...(await stage.core()), storage };
  return 'kind' in event ? createKeeper(parts)(event) : { runs: 0, files: await freeLapsed(parts), done: true };
}
