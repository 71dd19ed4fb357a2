import { ownStage } from '../own-stage.ts';
import { type WakerEvent, wakeFor } from '../waker.ts';

const stage = ownStage();

export async function handler(event: WakerEvent): Promise<void> {
  await wakeFor(await stage.core(), stage.executions, event, () => stage.workspace());
}
