import type { Builtin } from '../builtin.ts';
import { checkHealth, reset } from './health.ts';
import { listRights } from './list-rights.ts';
import { notice } from './notice.ts';
import { RIGHTS_BUILTINS } from './rights.ts';
import { ROLLOUT_BUILTINS } from './rollouts.ts';
import { stats } from './stats.ts';
import { versions } from './versions.ts';

export const ADMIN_BUILTINS: Builtin[] = [
  listRights,
  ...RIGHTS_BUILTINS,
  checkHealth,
  reset,
  versions,
  ...ROLLOUT_BUILTINS,
  stats,
  notice,
];
