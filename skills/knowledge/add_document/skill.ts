import { counted, defineSkill, excerpt, file, SkillError, z } from 'skillhand/skill';
import { DOCUMENT_EXTENSIONS, DOCUMENT_PACKAGES, MAX_DOCUMENT_MB } from '../../_shared/documents/limits.ts';
import { MAX_CHANNEL_MB } from '../_shared/documents.ts';
import { type Addition, addDocument, additionSchema, identityOf, undoAddition } from './addition.ts';
import { MAX_TEXT_MB, passagesOfFile, passagesOfText } from './contents.ts';
import { embedNext, progressOf } from './embedding.ts';

const MAX_TITLE_CHARACTERS = 200;

export default defineSkill({
  version: '1.0.0',
  display_name: 'Add to the knowledge base',
  description:
    "Adds text, or a Word, PowerPoint, PDF, HTML or text file, to this channel's searchable knowledge. Can be undone.",
  not_for: 'Keeping a file to fetch later (files.file_write), or only reading one (docs.document_read).',
  keywords: [
    'knowledge base',
    'add document',
    'remember',
    'index',
    'learn',
    '知识库',
    '添加文档',
    '记住',
    '收录',
    '导入',
  ],
  patterns: [
    '^add (?:this|the) (?:handbook|document|doc|pdf|policy|guide) to (?:the |our )?(?:knowledge base|kb)$',
    '^把这[份个](?:文档|手册|文件)(?:添加|加入|导入)到?知识库$',

    String.raw`^(?:please )?(?:add|save|put|upload)\b[^:\n]{0,60}\b(?:to|in|into) (?:the |our |this channel's )?(?:knowledge(?: base)?|kb)\b(?: as ["“]?(?<title>[^"”:\n]+)["”]?)?(?:\s*:\s*(?<text>\S[\s\S]*))?`,
    String.raw`^(?:please )?remember (?:that |this: ?)(?<text>\S[\s\S]*)`,
    String.raw`(?:添加|加入|加到|存入|导入|收录)[^:：\n]{0,10}知识库(?:\s*[:：]\s*(?<text>\S[\s\S]*))?`,
  ],
  examples: [
    'add this handbook to the knowledge base',
    'remember that refunds take five working days',
    '把这份文档添加到知识库',
    '加入知识库：退款需要五个工作日',
  ],
  runbook:
    "Give either a document or text. It takes the place of the requester's own of that title, never of a colleague's.",
  limits: `A file of ${MAX_DOCUMENT_MB} MB with ${MAX_TEXT_MB} MB of text, and ${MAX_CHANNEL_MB} MB of text a channel. A replaced version can be brought back for 30 days.`,
  input: z.object({
    document: file('The document to add.', DOCUMENT_EXTENSIONS).optional(),
    text: z.string().optional().describe('Text or Markdown to add.'),
    title: z.string().trim().min(1).max(MAX_TITLE_CHARACTERS).optional().describe("Default: the file's name."),
    encoding: z.string().optional().describe('Of a text or HTML file, such as gbk. Default: detected.'),
  }),
  output: additionSchema,
  aliases: { document: ['file', 'doc'], text: ['content'], title: ['name', 'source'] },
  effect: 'reversible',
  idempotent: true,
  uses: { storage: 'write', embeddings: true },
  timeout_ms: 300_000,
  memory_mb: 2048,
  max_files: 0,
  packages: DOCUMENT_PACKAGES,
  async run({ document, text = '', title: given, encoding }, call) {
    if (document && text) throw new SkillError(400, 'Give either a document or text to add, not both.');
    const { passages, notes } = document ? await passagesOfFile(document, call, encoding) : passagesOfText(text);
    const [first] = passages;
    if (!first) throw new SkillError(400, 'There is no text to add. Attach a document that has some, or type it.');

    const name = given ?? document?.name;
    const title = name ?? excerpt(first.location || first.text, 50);
    const data = await addDocument(call, identityOf(name, text), { title, passages });
    return embedNext(call, { message: [describe(data), ...notes].join(' '), data });
  },
  poll: (_input, handle, call) => embedNext(call, progressOf(handle)),
  cancel: (_input, handle, { storage }) => undoAddition(storage, progressOf(handle).data),
  undo: (_input, addition, { storage }) => undoAddition(storage, addition),
});

function describe({ title, passages, replaced, unchanged }: Addition): string {
  if (unchanged) return `"${title}" is in this channel's knowledge already, unchanged.`;
  const place = replaced ? ', in place of its earlier version' : '';
  return `Added "${title}" (${counted(passages, 'passage')}) to this channel's knowledge${place}.`;
}
