import { z } from '../../../skill-api/index.ts';
import { SEARCH_EXPORT } from '../../audit/people.ts';
import { builtin } from '../builtin.ts';

/** The command sends the file itself. A copy in this run would outlive the erasure of the people in it. */
export const searchExport = builtin(SEARCH_EXPORT, [], {
  version: '1.0.0',
  description: 'Puts on record who asked for /skill audit export, and for which runs. Use that command to call it.',
  effect: 'none',
  input: z.object({
    search: z.string().describe('The filters, as they were typed'),
    runs: z.array(z.string()).describe('The ids of the runs that matched'),
  }),
  output: z.object({}),
  run: async ({ search, runs }) => ({
    message: `It is on record that you asked for an export of the audit (${search || 'no filter'}). Runs: ${runs.length}.`,
    data: {},
  }),
});
