import { counted, defineSkill, z } from 'skillhand/skill';
import { currentEntries, foldedTitle, loadDocuments, storesOf } from '../_shared/documents.ts';

const MAX_LISTED = 500;

export default defineSkill({
  version: '1.0.0',
  display_name: 'List the knowledge base',
  description: "Lists the titles of the documents in this channel's knowledge, and in what other channels share.",
  not_for: 'Answering a question from them (knowledge.search_knowledge), or listing stored files (files.file_list).',
  keywords: ['list documents', 'which documents', 'knowledge base contents', '知识库文档列表', '列出知识库'],
  patterns: [
    '^(?:list|show)(?: me)? (?:all )?(?:the |our )?(?:(?:documents|docs) in (?:the |our )?)?(?:knowledge(?: base)?|kb)(?: documents)?[.?]?$',
    String.raw`^(?:what is|what's|(?:what|which) (?:documents|docs) are) in (?:the |our )?(?:knowledge(?: base)?|kb)\??$`,
    '^(?:列出知识库[里中]?的?(?:所有)?(?:文档)?|知识库[里中]?有(?:哪些|什么)(?:文档)?)[。？?]?$',
  ],
  examples: ['list the documents in the knowledge base', 'what is in our knowledge base?', '知识库里有哪些文档？'],
  limits: `Lists ${MAX_LISTED} documents, and counts the rest.`,
  input: z.object({ title: z.string().trim().optional().describe('Only those whose title holds this.') }),
  output: z.object({
    documents: z.array(
      z.object({
        title: z.string(),
        passages: z.int(),
        added_by: z.string().optional(),
        changed: z.string().describe('The day, in UTC.'),
        channel: z.string().optional().describe('The channel that shares it, if that is another.'),
      }),
    ),
    total: z.int(),
  }),
  aliases: { title: ['name', 'filter'] },
  effect: 'none',
  uses: { storage: 'read', shared_knowledge: true },
  timeout_ms: 120_000,
  max_files: 0,
  async run({ title: part = '' }, call) {
    const found = [];
    for (const { storage, channel } of storesOf(call)) {
      const stored = await loadDocuments(storage, await currentEntries(storage));
      for (const { title, passages, added_by, modified } of stored.sort((a, b) => a.title.localeCompare(b.title))) {
        if (!foldedTitle(title).includes(foldedTitle(part))) continue;
        found.push({ title, passages: passages.length, added_by, changed: modified.slice(0, 10), channel });
      }
    }
    const shared = found.filter(({ channel }) => channel).length;
    const sentences = [
      `This channel's knowledge has ${counted(found.length - shared, 'document')}${part && ` with "${part}" in the title`}.`,
      shared > 0 && `Other channels share ${shared.toLocaleString('en')}.`,
      found.length > MAX_LISTED && `Only the first ${MAX_LISTED} are listed: give part of a title for others.`,
    ];
    return {
      message: sentences.filter(Boolean).join(' '),
      data: { documents: found.slice(0, MAX_LISTED), total: found.length },
    };
  },
});
