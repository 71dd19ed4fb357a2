import { ownStage, readBundled } from '../own-stage.ts';
import { VECTORS_FILE } from '../release.ts';
import { workerOf } from '../worker.ts';

export const handler = workerOf(ownStage(), readBundled(VECTORS_FILE));
