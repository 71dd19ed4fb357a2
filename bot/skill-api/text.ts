import { SkillError, type TextOptions } from './define-skill.ts';

export interface DecodedText {
  text: string;
  /** The code page that was detected. Bytes cannot prove one, so tell the requester. */
  guess?: string;
}

/** The one place where bytes become text. The libraries load on first use, so other skills do not pay for them. */
export async function readText(bytes: Uint8Array, options: TextOptions = {}): Promise<DecodedText> {
  const { name = 'This', encoding: named, dos = false } = options;
  const { decode } = await import('iconv-lite');
  const encoding = named ?? (await encodingOf(bytes, dos));
  try {
    const text = decode(bytes, encoding, { fatal: true });
    return { text, guess: named || /^(utf|ascii)/i.test(encoding) ? undefined : encoding };
  } catch {
    if (named) throw new SkillError(400, `Cannot read ${name} as ${named}. Set encoding to one such as utf-8 or gbk.`);
    throw new SkillError(415, `${name} is not a text file that can be read. Save it as UTF-8 text.`);
  }
}

export async function decodeText(bytes: Uint8Array, name: string): Promise<string> {
  return (await readText(bytes, { name })).text;
}

/** In the decoder's names, which have no variant for a byte order mark. The default is strict UTF-8. */
async function encodingOf(bytes: Uint8Array, dos: boolean): Promise<string> {
  const { chardet } = await import('jschardet');
  const { MODERN_WEB, DOS } = chardet.EncodingEra;
  const encodingEra = dos ? MODERN_WEB | DOS : MODERN_WEB;
  const { encoding } = chardet.detect(bytes, { encodingEra, maxBytes: bytes.length + 1 });
  return encoding === 'UTF-16' && bytes[0] === 0xfe ? 'utf-16be' : (encoding?.replace('-SIG', '') ?? 'utf-8');
}
