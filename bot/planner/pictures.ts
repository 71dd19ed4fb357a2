import { attachments } from './known-results.ts';
import type { Picture } from './model/model.ts';
import type { Planning } from './transcript.ts';

/** About what hosts charge for a screenshot. */
export const PICTURE_TOKENS = 1_600;
const MAX_PICTURES = 6;
/** They are held in memory while they are sent. */
const MAX_BYTES = 12 * 2 ** 20;
const MEDIA_TYPES = new Map(Object.entries({ png: 'png', jpg: 'jpeg', jpeg: 'jpeg', gif: 'gif', webp: 'webp' }));

/** The images that people have brought, the newest first, as far as they fit. The rest are known by name only. */
export function picturesIn({ brief, known }: Planning, maxTokens: number): Picture[] {
  const { readFile } = brief;
  const brought = [...attachments(brief), ...brief.history.toReversed().flatMap(({ files }) => files)];
  let bytes = 0;
  const pictures = [...new Map(brought.map((file) => [file.id, file])).values()].flatMap((file) => {
    const type = MEDIA_TYPES.get(file.name.toLowerCase().replace(/^.*\./s, ''));
    if (!readFile || !type || bytes + file.size > MAX_BYTES) return [];
    bytes += file.size;
    return { name: known.nameOf(file), mediaType: `image/${type}`, read: () => readFile(file) };
  });
  return pictures.slice(0, Math.min(MAX_PICTURES, maxTokens / PICTURE_TOKENS));
}
