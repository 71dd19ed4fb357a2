import { posix } from 'node:path';
import { counted, defineSkill, file, z } from 'skillhand/skill';
import { sizeOf } from '../../_shared/wording.ts';
import { cleanFolder } from '../_shared/paths.ts';
import { listMembers, MAX_MEMBERS, MAX_TOTAL_MB } from './members.ts';

const FORMAT = String.raw`(?=(?:.*?(?<![a-z])(?<format>tar\.gz|tar|zip)(?![a-z]))?)`;
const LEVEL = String.raw`(?=(?:.*(?:level|级别) ?(?<level>\d)\b)?)`;

export default defineSkill({
  version: '1.0.0',
  display_name: 'Compress files',
  description: "Packs attached files, or a folder of this channel's storage, into a zip, tar or tar.gz archive.",
  not_for: 'Unpacking an archive, or making images smaller (images.image_batch_process).',
  keywords: ['zip', 'compress', 'archive', 'tar', 'gzip', 'bundle', 'pack', '压缩', '打包', '归档', '压缩包', '文件夹'],
  patterns: [
    String.raw`^(?<format>zip|tar)(?: up)? (?:it|\S+\.\w+(?:,? (?:and )?\S+\.\w+)*)$`,

    String.raw`^${FORMAT}${LEVEL}(?:please )?(?:zip|compress|archive|tar|pack)(?: up)? (?:the )?(?:stored )?(?:folder )?(?<folder>(?<=folder )\S+|\S+(?= folder\b))`,
    String.raw`^${FORMAT}${LEVEL}(?:please )?(?:zip|compress(?=.*(?:files|zip|tar))|archive|tar|pack|bundle)(?: up)? (?:these|this|them|the attach)(?! (?:images?|photos?|pictures?)\b(?<!^zip.*))`,
    String.raw`^${FORMAT}${LEVEL}(?=.*(?:压缩|打包))请?(?:把|压缩|打包)\s*(?:(?<folder>\S+?)\s*(?:文件夹|目录)|(?:这些|这几个|这个)文件)`,
    `^${FORMAT}${LEVEL}.*(?:压缩|打包)[成为到]\\s*(?:一个)?\\s*(?:zip|tar|压缩包)`,
  ],
  examples: [
    'zip these files',
    'compress the reports folder as tar.gz at level 9',
    '把这些文件打包成 zip',
    '压缩 reports 文件夹',
  ],
  runbook: 'Give files, a folder, or both. The folder / means all that this channel has stored.',
  limits: `${MAX_MEMBERS} files and ${MAX_TOTAL_MB} MB before compression.`,
  input: z.object({
    files: z.array(file('A file to pack.')).default([]),
    folder: z.string().optional().describe("A folder of this channel's storage, such as reports."),
    format: z.enum(['zip', 'tar', 'tar.gz']).default('zip'),
    level: z.int().min(0).max(9).default(6).describe('From 0 (no compression) to 9 (smallest). A plain tar has none.'),
    name: z.string().max(100).optional().describe("The archive's name. Default: the folder's, or archive."),
  }),
  output: z.object({ file: file('The archive.'), count: z.int(), original_bytes: z.int() }),
  aliases: {
    folder: ['path', 'folder_path', 'directory'],
    level: ['compression_level'],
    format: ['type'],
    name: ['output_name'],
  },
  effect: 'none',
  uses: { storage: 'read' },
  timeout_ms: 120_000,
  memory_mb: 2048,
  max_files: 1,
  packages: ['fflate', 'tar'],
  warm: () => import('./archive.ts'),
  async run({ files, folder, format, level, name }, call) {
    const members = await listMembers(files, folder, call);
    const { writeArchive } = await import('./archive.ts');
    const stem = posix.basename(cleanFolder(name ?? folder ?? '')).replace(/\.(zip|tar|tar\.gz|tgz)$/i, '');
    const path = await writeArchive(members, { format, level }, await call.scratch());
    const archive = await call.write(`${stem || 'archive'}.${format}`, { path });
    const total = members.reduce((sum, member) => sum + member.size, 0);
    return {
      message: `Packed ${counted(members.length, 'file')} (${sizeOf(total)}) into ${archive.name} (${sizeOf(archive.size)}).`,
      data: { file: archive, count: members.length, original_bytes: total },
    };
  },
});
