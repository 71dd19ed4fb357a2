import { CLI_CHANNEL } from '../../../engine/people/directory.ts';
import { USER_EXPORT } from '../../../engine/record/others.ts';
import { type Done, file, type Pending, SkillError, z } from '../../../skill-api/index.ts';
import { storeFile } from '../../../store/files/run-files.ts';
import { personSchema } from '../../audit/search-filter.ts';
import { type Bookmark, exportPart } from '../../audit/user-export.ts';
import { builtin, type CallWith } from '../builtin.ts';

const output = z.object({ runs: z.int(), archives: z.array(file('A zip of events and files')) });
type Exported = z.output<typeof output>;

export const userExport = builtin(USER_EXPORT, ['core', 'files', 'directMessagesOf'], {
  version: '1.0.0',
  description: "Hands over all that is stored of a person's runs: their events and files, in zip archives.",
  permission: 'admin',
  effect: 'none',
  timeout_ms: 120_000,
  max_files: 0,
  input: z.object({ user: personSchema.describe('The Slack user id of the person') }),
  output,
  async run({ user }, call) {
    if (!(await isPrivate(call))) {
      throw new SkillError(403, 'An export is never posted in a channel. Use /skill user export, or the CLI.');
    }
    return addArchive(user, call, { runs: 0, archives: [], from: { role: 'user' } });
  },
  poll: ({ user }, handle, call) => addArchive(user, call, JSON.parse(handle)),
});

async function isPrivate({
  context: { channel, user },
  directMessagesOf,
}: CallWith<'directMessagesOf'>): Promise<boolean> {
  return channel === CLI_CHANNEL || channel === (await directMessagesOf(user.id));
}

async function addArchive(
  user: string,
  { context, core, files }: CallWith<'core' | 'files'>,
  earlier: Exported & { from: Bookmark },
): Promise<Done<Exported> | Pending> {
  const { zip, runs, next } = await exportPart(core, files, user, earlier.from);
  const name = `${user.replace(/\W/g, '-')}-${earlier.archives.length + 1}.zip`;
  const archives = [...earlier.archives, await storeFile(files, context.run_id, name, zip)];
  const data = { runs: earlier.runs + runs, archives };
  const message = `Runs of ${user} exported${next ? ' so far' : ''}: ${data.runs}.`;
  return next ? { message, handle: JSON.stringify({ ...data, from: next }), retry_after_ms: 0 } : { message, data };
}
