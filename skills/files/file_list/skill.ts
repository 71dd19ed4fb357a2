import { counted, defineSkill, z } from 'skillhand/skill';
import { sizeOf } from '../../_shared/wording.ts';
import { cleanFolder } from '../_shared/paths.ts';
import { listFiles } from '../_shared/stored-files.ts';

const MAX_LISTED = 1000;

export default defineSkill({
  version: '1.0.0',
  display_name: 'List stored files',
  description: "Lists the files in this channel's storage, or in one folder of it, with sizes and times.",
  not_for: 'Listing Slack attachments, or the contents of an archive.',
  keywords: [
    'list files',
    'stored files',
    'saved files',
    'folder',
    'directory',
    '列出文件',
    '文件列表',
    '文件夹',
    '目录',
  ],
  patterns: [
    String.raw`\b(?:list|show(?: me)?|what|which) (?:all |the |my |our )*(?:stored |saved )?files\b(?: are)?(?: stored| saved)?(?: (?:in|under) (?!(?:this|the) channel|storage)(?:the )?(?:folder )?(?<folder>[^\s?]+))?`,
    String.raw`列出\s*(?:(?<folder>\S+?)\s*(?:文件夹|目录)?[里下中]的)?.{0,6}文件`,
    '有哪些文件',
  ],
  examples: ['list the stored files', 'what files are in reports', '列出 reports 目录下的文件', '这个频道存了哪些文件'],
  limits: `Shows the first ${MAX_LISTED} files, and counts them all.`,
  input: z.object({ folder: z.string().default('').describe('A folder, such as reports. Default: everything.') }),
  output: z.object({
    files: z.array(z.object({ path: z.string(), size: z.int(), modified: z.string() })),
    count: z.int(),
  }),
  aliases: { folder: ['path', 'prefix', 'directory', 'dir'] },
  effect: 'none',
  uses: { storage: 'read' },
  memory_mb: 256,
  async run(input, call) {
    const folder = cleanFolder(input.folder);
    const files = await listFiles(call.storage, folder);
    const place = folder === '' ? "This channel's storage" : `${folder}/`;
    const size = sizeOf(files.reduce((sum, file) => sum + file.size, 0));
    const holds = files.length === 0 ? 'no files' : `${counted(files.length, 'file')} (${size})`;
    const cut = files.length > MAX_LISTED ? ` These are the first ${MAX_LISTED}; name a folder to see others.` : '';
    return {
      message: `${place} holds ${holds}.${cut}`,
      data: { files: files.slice(0, MAX_LISTED), count: files.length },
    };
  },
});
