import { posix } from 'node:path';
import { type Call, defineSkill, file, SkillError, z } from 'skillhand/skill';
import { sizeOf } from '../../_shared/wording.ts';
import { cleanPath, PATH_PATTERN } from '../_shared/paths.ts';
import { MAX_FILE_MB, readStored } from '../_shared/stored-files.ts';

const MAX_TEXT_KB = 100;
const TEXT_NAME = /^[^.]*$|\.(txt|text|md|markdown|log|csv|tsv|jsonl?|ya?ml|toml|ini|xml|sql)$/i;

export default defineSkill({
  version: '1.0.0',
  display_name: 'Fetch a stored file',
  description: "Fetches a file from this channel's storage by its path, with its text if it is a short text file.",
  not_for: 'Reading a file that is attached to the message, or searching documents (knowledge.search_knowledge).',
  keywords: ['read file', 'open file', 'fetch', 'download', 'stored', 'saved', '读取文件', '打开文件', '下载', '取回'],
  patterns: [
    String.raw`^(?:please )?(?:read|open|fetch|get|download|show(?: me)?) (?:the )?(?:stored |saved )?(?:file )?(?!\S*:)${PATH_PATTERN}(?<!\.(?:com|org|net|io))(?: from (?:the )?storage)?\.?$`,
    String.raw`^请?(?:读取|打开|下载|取回)\s*(?:文件\s*)?${PATH_PATTERN}。?$`,
  ],
  examples: ['open notes/plan.txt', 'get the stored file reports/q3.pdf', '读取文件 notes/plan.txt'],
  limits: `${MAX_FILE_MB} MB. Text is shown for text files of up to ${MAX_TEXT_KB} KB; the file is always returned whole.`,
  input: z.object({
    path: z.string().describe('The stored file, such as reports/week.md.'),
    encoding: z.string().optional().describe('The text encoding, such as gbk. Default: detected.'),
  }),
  output: z.object({
    path: z.string(),
    file: file('The stored file, byte for byte.'),
    text: z.string().optional().describe('The contents of a short text file.'),
  }),
  aliases: { path: ['name', 'filename', 'file_path'] },
  effect: 'none',
  uses: { storage: 'read' },
  timeout_ms: 60_000,
  memory_mb: 1024,
  max_files: 1,
  packages: ['jschardet', 'iconv-lite'],
  async run(input, call) {
    const path = cleanPath(input.path);
    const bytes = await readStored(call.storage, path);
    const name = posix.basename(path);
    const text =
      TEXT_NAME.test(name) && bytes.length <= MAX_TEXT_KB * 1024
        ? await textOf(bytes, { name, encoding: input.encoding }, call)
        : undefined;
    return {
      message: `Fetched ${path} (${sizeOf(bytes.length)}).`,
      data: { path, file: await call.write(name, bytes), text },
    };
  },
});

/** A binary file under a text file's name is still handed over. */
async function textOf(
  bytes: Buffer,
  options: { name: string; encoding?: string },
  call: Call,
): Promise<string | undefined> {
  try {
    return await call.readText(bytes, options);
  } catch (error) {
    if (error instanceof SkillError && error.code === 415) return undefined;
    throw error;
  }
}
