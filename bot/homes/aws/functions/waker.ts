import { ownStage } from '../own-stage.ts';
import { type Occasion, wakeFor } from '../waker.ts';

const stage = ownStage();

export async function handler(occasion: Occasion): Promise<void> {
  await wakeFor(await stage.desk(), stage.executions, occasion);
}
