import type { Builtin } from '../builtin.ts';
import { deleteSchedule, pauseSchedule, unpauseSchedule } from './change.ts';
import { createSchedule, previewSchedule } from './create.ts';
import { listSchedules } from './list.ts';

export const SCHEDULE_BUILTINS: Builtin[] = [
  previewSchedule,
  createSchedule,
  listSchedules,
  pauseSchedule,
  unpauseSchedule,
  deleteSchedule,
];
