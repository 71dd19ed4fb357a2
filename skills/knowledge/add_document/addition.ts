import { isDeepStrictEqual } from 'node:util';
import { type Call, SkillError, type Storage, z } from 'skillhand/skill';
import {
  currentEntries,
  DOCUMENTS,
  digest,
  documentKey,
  type Entry,
  foldedTitle,
  loadDocuments,
  MAX_CHANNEL_MB,
  type StoredDocument,
} from '../_shared/documents.ts';
import { endingOf, putVersion, undoVersion } from '../_shared/versions.ts';

export const additionSchema = z.object({
  title: z.string(),
  passages: z.int(),
  replaced: z.boolean(),
  unchanged: z.boolean().optional().describe('The same document was there already.'),
  key: documentKey.describe('Identifies this addition, for an undo.'),
});

export type Addition = z.output<typeof additionSchema>;

const AFTER_UNDO = { none: '', earlier: ' Its earlier version is searched again.', later: ' Its later version stays.' };

/** Adds a document in place of the same person's with that identity. A colleague's is never replaced. */
export async function addDocument(
  call: Call,
  identity: string,
  given: Pick<StoredDocument, 'title' | 'passages'>,
): Promise<Addition> {
  const { storage, context } = call;
  const { title, passages } = given;
  const content = JSON.stringify({ version: 1, title, added_by: context.user.id, passages } satisfies StoredDocument);
  const entries = await currentEntries(storage);
  const { folder, current } = await placeFor(call, entries, identity, title);
  const facts = { title, passages: passages.length };

  const isSame = current?.title === title && isDeepStrictEqual(current.passages, passages);
  if (isSame && !current.key.endsWith(endingOf(call, content))) {
    return { ...facts, key: current.key, replaced: false, unchanged: true };
  }
  const others = entries.filter(({ key }) => !key.startsWith(folder));
  if (others.reduce((sum, { size }) => sum + size, Buffer.byteLength(content)) > MAX_CHANNEL_MB * 2 ** 20) {
    throw new SkillError(413, `A channel holds ${MAX_CHANNEL_MB} MB of text. Remove some of its documents first.`);
  }
  return { ...facts, ...(await putVersion(call, folder, content)), unchanged: false };
}

export async function undoAddition(storage: Storage, { title, key, replaced, unchanged }: Addition): Promise<string> {
  if (unchanged) return `"${title}" was there before, so it stays.`;
  // Only the additions of release 0.1.0 lack `unchanged`.
  const left = await undoVersion(storage, key, replaced && unchanged === undefined);
  return `Removed "${title}" from this channel's knowledge.${AFTER_UNDO[left]}`;
}

export function identityOf(name: string | undefined, text: string): string {
  // Two untitled notes may open with the same words, and neither should replace the other.
  return name === undefined ? `text:${text}` : `name:${foldedTitle(name)}`;
}

/** Each person has their own folder for an identity. A document of no known author goes to whoever adds its exact title. */
async function placeFor(
  { storage, context }: Call,
  entries: Entry[],
  identity: string,
  title: string,
): Promise<{ folder: string; current?: StoredDocument & Entry }> {
  const at = async (name: string): ReturnType<typeof placeFor> => {
    const folder = `${DOCUMENTS}${digest(name)}/`;
    const [current] = await loadDocuments(
      storage,
      entries.filter(({ key }) => key.startsWith(folder)),
    );
    return { folder, current };
  };
  const [own, common] = await Promise.all([at(`${context.user.id} ${identity}`), at(identity)]);
  const author = common.current?.added_by;
  const mayTake = author ? author === context.user.id : common.current?.title === title;
  return mayTake && !own.current ? common : own;
}
