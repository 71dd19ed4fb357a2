import { type Call, defineSkill, type FileRef, file, SkillError, z } from 'skillhand/skill';
import { sizeOf } from '../../_shared/wording.ts';
import { changeId } from '../_shared/change-records.ts';
import { applyChange, KEPT_LIMITS, ONE_CHANGE_AT_A_TIME, undoChange } from '../_shared/changes.ts';
import { cleanPath, PATH_PATTERN } from '../_shared/paths.ts';
import { MAX_FILE_MB } from '../_shared/stored-files.ts';
import { ANYONE, keptBothNote, placeFor } from './place.ts';

export default defineSkill({
  version: '1.0.0',
  display_name: 'Store a file',
  description: "Saves text or an attached file in this channel's storage. Can be undone, even when it replaces a file.",
  not_for: 'Making a document searchable (knowledge.add_document).',
  keywords: ['save', 'store', 'write file', 'keep', 'storage', '保存', '存储', '写入', '存档', '文件'],
  patterns: [
    `^(?:please )?(?:save|write|store) ["“](?<text>[^"”]+)["”] (?:to|as|in) ${PATH_PATTERN}`,
    String.raw`^(?:please )?(?:save|store) (?:this|it|that)(?: file| attachment| text)? (?:to|as|in) ${PATH_PATTERN}(?:\s*:\s*(?<text>[\s\S]+))?`,
    String.raw`^(?:please )?(?:save|store) (?:this|it|that)(?: file| attachment)?(?: (?:to|in|under) (?<path>\S+/))?\.?$`,
    String.raw`(?:保存|写入|存)[到为至]\s*${PATH_PATTERN}(?:\s*[:：]\s*(?<text>[\s\S]+))?`,
  ],
  examples: [
    'save this as reports/q3.pdf',
    'write "ship on Friday" to notes/plan.txt',
    '把这个文件保存到 合同/2026.pdf',
    '把这段文字写入 notes/todo.txt',
  ],
  runbook: 'Give either text or file. With a file, a path that is omitted or ends in / takes the name of the file.',
  limits: `${MAX_FILE_MB} MB a file. ${KEPT_LIMITS}`,
  input: z.object({
    path: z.string().optional().describe('Where to store it, such as reports/week.md.'),
    text: z.string().optional().describe('The text to store, as UTF-8.'),
    file: file('The file to store.').optional(),
    overwrite: z.boolean().default(true).describe('Whether your own file at that path may be replaced.'),
    replace_file_of: z
      .string()
      .optional()
      .describe(
        `Whose file may be replaced too: a user id, or ${ANYONE}. Only if the requester says so. Without it, both are kept.`,
      ),
  }),
  output: z.object({ path: z.string(), size: z.int(), replaced: z.boolean(), change: changeId }),
  aliases: { path: ['name', 'filename', 'file_path'], text: ['content', 'contents'] },
  effect: 'reversible',
  idempotent: true,
  uses: { storage: 'write' },
  ...ONE_CHANGE_AT_A_TIME,
  timeout_ms: 60_000,
  memory_mb: 1024,
  async run(input, call) {
    const asked = targetPath(input.path ?? '', input.file);
    const contents = await contentsOf(input, call);
    const change = await applyChange(call, asked, contents, () => placeFor(call, asked, input));
    const { path } = change;
    const replaced = change.before !== null;
    const note = replaced ? ' It replaced an earlier file, which an undo brings back.' : '';
    const moved = path === asked ? '' : ` ${await keptBothNote(call.storage, asked)}`;
    return {
      message: `Saved ${path} (${sizeOf(contents.length)}).${note}${moved}`,
      data: { path, size: contents.length, replaced, change: change.id },
    };
  },
  undo: (_input, { change }, call) => undoChange(call.storage, change),
});

function targetPath(path: string, attached?: FileRef): string {
  const isFolder = /(^|[\\/])$/.test(path.trim());
  if (!isFolder) return cleanPath(path);
  if (attached) return cleanPath(path + attached.name);
  throw new SkillError(400, 'Say which file to write, with a path such as notes/plan.txt.');
}

async function contentsOf({ text, file }: { text?: string; file?: FileRef }, call: Call): Promise<Buffer> {
  if (text !== undefined && file) throw new SkillError(400, 'Give either text or a file to store, not both.');
  if ((file?.size ?? Buffer.byteLength(text ?? '')) > MAX_FILE_MB * 2 ** 20) {
    throw new SkillError(413, `A stored file may have at most ${MAX_FILE_MB} MB. Compress it or split it.`);
  }
  if (file) return call.read(file);
  if (text !== undefined) return Buffer.from(text);
  throw new SkillError(400, 'There is nothing to store. Attach a file or give the text.');
}
