import { type Call, type FileRef, SkillError } from 'skillhand/skill';

/** A Lambda reply holds 6 MB. */
export const MAX_TEXT_MB = 4;
/** More than a Slack message shows well. */
const LONG_TEXT_CHARACTERS = 3000;

export async function withCopyIfLong(
  text: string,
  name: string,
  call: Call,
): Promise<{ text: string; file?: FileRef }> {
  if (Buffer.byteLength(text) > MAX_TEXT_MB * 2 ** 20) {
    throw new SkillError(413, `It holds over ${MAX_TEXT_MB} MB of text. Set first_page and last_page, or split it.`);
  }
  return text.length > LONG_TEXT_CHARACTERS ? { text, file: await call.write(name, text) } : { text };
}
