import type { Builtin } from '../builtin.ts';
import { retention, userErase } from './removal.ts';
import { searchExport } from './search-export.ts';
import { userExport } from './user-export.ts';

export const AUDIT_BUILTINS: Builtin[] = [userExport, searchExport, userErase, retention];
