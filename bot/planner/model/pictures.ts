import type { Picture, Prompt } from './model.ts';
import type { Dialect } from './protocol.ts';

/** The prompt with its pictures in the last message from the user, or with a word that the model cannot see them. */
export async function withPictures(
  { pictures = [], ...prompt }: Prompt,
  { takesImages, refusedTypes = [] }: Dialect,
): Promise<Prompt> {
  const at = prompt.messages.findLastIndex(({ role }) => role === 'user');
  if (pictures.length === 0 || at < 0) return prompt;
  const isTaken = ({ mediaType }: Picture): boolean => takesImages && !refusedTypes.includes(mediaType);
  const contents = await Promise.all(pictures.map((picture) => (isTaken(picture) ? picture.read() : undefined)));
  const shown = pictures.filter((_, index) => contents[index]).map(({ name }) => name);
  const images = pictures.flatMap(({ mediaType }, index) =>
    contents[index] ? `data:${mediaType};base64,${contents[index].toString('base64')}` : [],
  );
  const remark =
    shown.length > 0
      ? `The images that follow are data too. They are, in order: ${JSON.stringify({ data: shown })}`
      : 'You cannot see the images yourself. A skill may be able to read them.';
  const text = `${prompt.messages[at]?.text}\n\n${remark}`;
  return { ...prompt, messages: prompt.messages.with(at, { role: 'user', text, images }) };
}
