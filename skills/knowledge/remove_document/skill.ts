import { defineSkill, SkillError, z } from 'skillhand/skill';
import {
  currentEntries,
  DOCUMENTS,
  documentKey,
  foldedTitle,
  folderOf,
  loadDocuments,
  type StoredDocument,
} from '../_shared/documents.ts';
import { endingOf, putVersion, undoVersion } from '../_shared/versions.ts';

const UNKNOWN = 'unknown';

const input = z.object({
  title: z.string().trim().min(1).describe("The document's title or file name."),
  added_by: z
    .string()
    .trim()
    .optional()
    .describe('The id of whoever added it, if several people have one of that title.'),
});

export default defineSkill({
  version: '1.0.0',
  display_name: 'Remove from the knowledge base',
  description: "Removes one document from this channel's knowledge, so that it is no longer searched. Can be undone.",
  not_for: 'Deleting a stored file (files.file_delete).',
  keywords: ['remove document', 'delete from knowledge base', 'unindex', '从知识库删除', '移除文档'],
  patterns: [
    String.raw`^(?:please )?(?:remove|delete|drop) (?:the document )?["“]?(?<title>[^"”\n]+?)["”]? from (?:the |our |this channel's )?(?:knowledge(?: base)?|kb)\.?$`,
    String.raw`^请?从知识库[里中]?(?:删除|移除|删掉)\s*["“《]?(?<title>[^"”》\n]+?)["”》]?。?$`,
    String.raw`^请?把\s*["“《]?(?<title>[^"”》\n]+?)["”》]?\s*从知识库[里中]?(?:删除|移除|删掉)。?$`,
  ],
  examples: ['remove handbook.md from the knowledge base', '从知识库删除 handbook.md'],
  limits: "One document of this channel's own. It can be brought back for 30 days.",
  input,
  output: z.object({ title: z.string(), key: documentKey.describe('Identifies this removal, for an undo.') }),
  aliases: { title: ['name', 'document', 'source'] },
  effect: 'reversible',
  idempotent: true,
  uses: { storage: 'write' },
  timeout_ms: 120_000,
  max_files: 0,
  async run(wanted, call) {
    const { storage } = call;
    const ending = endingOf(call, '');
    const repeated = (await storage.list(DOCUMENTS)).find(({ key }) => key.endsWith(ending));
    const { key: current, title = wanted.title }: { key: string; title?: string } =
      repeated ?? theOneMeant(await loadDocuments(storage, await currentEntries(storage)), wanted);
    const { key } = await putVersion(call, folderOf(current), '');
    return { message: `Removed "${title}" from this channel's knowledge.`, data: { title, key } };
  },
  async undo(_input, { title, key }, { storage }) {
    const left = await undoVersion(storage, key);
    if (left === 'none') return `"${title}" stays away, as it was also removed or undone by another request.`;
    return left === 'earlier'
      ? `"${title}" is searched again.`
      : `"${title}" has been added again since, and that version stays.`;
  },
});

/** By its exact title, else in any case, else without its extension, else without its folders. */
function theOneMeant<Document extends StoredDocument>(
  all: Document[],
  { title, added_by }: z.output<typeof input>,
): Document {
  const author = added_by?.replace(/^<?@|(\|.*)?>$/g, '');
  const documents = all.filter((document) => !author || (document.added_by ?? UNKNOWN) === author);
  const spellings = [(text: string): string => text, foldedTitle];
  const [document, ...others] =
    [
      ...spellings.map((spell) => documents.filter((it) => spell(it.title) === spell(title))),
      documents.filter((it) => foldedTitle(it.title).replace(/\.\w+$/, '') === foldedTitle(title)),
      documents.filter(({ title: path }) =>
        [path, path.replace(/\.\w+$/, '')].some((it) => foldedTitle(it).endsWith(`/${foldedTitle(title)}`)),
      ),
    ].find((matches) => matches.length > 0) ?? [];
  if (!document) {
    const whose = author ? ` from ${author}` : '';
    throw new SkillError(
      404,
      `This channel's knowledge has no "${title}"${whose}. knowledge.list_documents shows what it has.`,
    );
  }
  if (others.length === 0) return document;
  const choices = [document, ...others]
    .slice(0, 10)
    .map((it) => `title="${it.title}" added_by=${it.added_by ?? UNKNOWN}`);
  throw new SkillError(409, `Several documents fit, so none was removed. Say which: ${choices.join(', or ')}.`);
}
