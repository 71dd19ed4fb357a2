import type { Prompt } from './model.ts';

/** The prompt with its pictures in the last message from the user, or with a word that the model cannot see them. */
export async function withPictures({ pictures = [], ...prompt }: Prompt, takesImages: boolean): Promise<Prompt> {
  const at = prompt.messages.findLastIndex(({ role }) => role === 'user');
  if (pictures.length === 0 || at < 0) return prompt;
  const contents = await Promise.all(pictures.map((picture) => (takesImages ? picture.read() : undefined)));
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
