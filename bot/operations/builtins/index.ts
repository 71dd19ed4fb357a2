import { ADMIN_BUILTINS } from './admin/index.ts';
import { AUDIT_BUILTINS } from './audit/index.ts';
import type { Builtin } from './builtin.ts';
import { MEMORY_BUILTINS } from './memory.ts';
import { SCHEDULE_BUILTINS } from './schedules/index.ts';
import { summarize } from './summarize.ts';

/** The skills that need the model or the bot's own records. */
export const OPERATION_BUILTINS: Builtin[] = [
  summarize,
  ...MEMORY_BUILTINS,
  ...SCHEDULE_BUILTINS,
  ...ADMIN_BUILTINS,
  ...AUDIT_BUILTINS,
];
