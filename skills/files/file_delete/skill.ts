import { defineSkill, z } from 'skillhand/skill';
import { changeId } from '../_shared/change-records.ts';
import { applyChange, KEPT_LIMITS, ONE_CHANGE_AT_A_TIME, undoChange } from '../_shared/changes.ts';
import { cleanPath, PATH_PATTERN } from '../_shared/paths.ts';
import { readStored } from '../_shared/stored-files.ts';

export default defineSkill({
  version: '1.0.0',
  display_name: 'Delete a stored file',
  description: "Deletes one file from this channel's storage. Can be undone.",
  not_for: 'Deleting Slack messages, attachments or whole folders, or erasing data for good.',
  keywords: ['delete file', 'remove file', 'stored', 'storage', '删除文件', '移除', '删掉'],
  patterns: [
    String.raw`^(?:please )?(?:delete|remove) (?:the )?(?:stored |saved )?(?:file )?${PATH_PATTERN}(?: from (?:the )?storage)?\.?$`,
    String.raw`^请?(?:删除|删掉|移除)\s*(?:文件\s*)?${PATH_PATTERN}。?$`,
  ],
  examples: ['delete reports/old.pdf', 'remove the stored file notes/plan.txt', '删除文件 reports/old.pdf'],
  limits: `One file a call. ${KEPT_LIMITS}`,
  input: z.object({ path: z.string().describe('The stored file, such as reports/week.md.') }),
  output: z.object({ path: z.string(), change: changeId }),
  aliases: { path: ['name', 'filename', 'file_path'] },
  effect: 'reversible',
  idempotent: true,
  uses: { storage: 'write' },
  ...ONE_CHANGE_AT_A_TIME,
  timeout_ms: 60_000,
  async run(input, call) {
    const path = cleanPath(input.path);
    const change = await applyChange(call, path, undefined, async () => {
      await readStored(call.storage, path);
      return path;
    });
    return { message: `Deleted ${path}. An undo brings it back.`, data: { path, change: change.id } };
  },
  undo: (_input, { change }, call) => undoChange(call.storage, change),
});
