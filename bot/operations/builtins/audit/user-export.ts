import { CLI_CHANNEL, isSlackUser } from '../../../engine/people/directory.ts';
import { USER_EXPORT } from '../../../engine/record/others.ts';
import { type Call, type Done, defineSkill, file, type Pending, SkillError, z } from '../../../skill-api/index.ts';
import { storeFile } from '../../../store/files/run-files.ts';
import { personSchema } from '../../audit/search-filter.ts';
import { type Bookmark, exportPart } from '../../audit/user-export.ts';
import type { Builtin, Services } from '../builtin.ts';

const output = z.object({ runs: z.int(), archives: z.array(file('A zip of events and files')) });
type Exported = z.output<typeof output>;

export const userExport: Builtin = {
  id: USER_EXPORT,
  define: (services) =>
    defineSkill({
      version: '1.0.0',
      description: "Hands over all that is stored of a person's runs: their events and files, in zip archives.",
      permission: 'admin',
      effect: 'none',
      timeout_ms: 120_000,
      max_files: 0,
      input: z.object({ user: personSchema.describe('The Slack user id of the person') }),
      output,
      async run({ user }, call) {
        if (!(await isPrivate(services(), call))) {
          throw new SkillError(403, 'An export is never posted in a channel. Use /skill user export, or the CLI.');
        }
        return addArchive(services(), user, call, { runs: 0, archives: [], from: { role: 'user' } });
      },
      poll: ({ user }, handle, call) => addArchive(services(), user, call, JSON.parse(handle)),
    }),
};

async function isPrivate({ workspace }: Services, { context: { channel, user } }: Call): Promise<boolean> {
  return channel === CLI_CHANNEL || (isSlackUser(user.id) && channel === (await workspace.conversationOf(user.id)));
}

async function addArchive(
  { engine }: Services,
  user: string,
  { context }: Call,
  earlier: Exported & { from: Bookmark },
): Promise<Done<Exported> | Pending> {
  const { zip, runs, next } = await exportPart(engine, user, earlier.from);
  const name = `${user.replace(/\W/g, '-')}-${earlier.archives.length + 1}.zip`;
  const archives = [...earlier.archives, await storeFile(engine.files, context.run_id, name, zip)];
  const data = { runs: earlier.runs + runs, archives };
  const message = `Runs of ${user} exported${next ? ' so far' : ''}: ${data.runs}.`;
  return next ? { message, handle: JSON.stringify({ ...data, from: next }), retry_after_ms: 0 } : { message, data };
}
