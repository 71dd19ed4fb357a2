import { createRequire } from 'node:module';

const { resolve } = createRequire(import.meta.url);
const roboto = (cut: string): string => resolve(`pdfmake/fonts/Roboto/Roboto-${cut}.ttf`);
const noto = (cut: string): string => resolve(`@expo-google-fonts/noto-sans-sc/${cut}/NotoSansSC_${cut}.ttf`);

export const FONTS = {
  latin: {
    normal: roboto('Regular'),
    bold: roboto('Medium'),
    italics: roboto('Italic'),
    bolditalics: roboto('MediumItalic'),
  },
  chinese: {
    normal: noto('400Regular'),
    bold: noto('700Bold'),
    italics: noto('400Regular'),
    bolditalics: noto('700Bold'),
  },
};

/** Arrows, ticks and other symbols are in the Chinese font too. */
const CHINESE_RUN = /([^\0-\u218f]+)/u;
const IN_NO_FONT =
  /\p{Emoji_Presentation}|[^\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Common}\p{sc=Inherited}]/gu;

/** A PDF has no fallback font, so each stretch of text names the one that holds it. */
export function inFonts(text: string): { text: string; font: string }[] {
  const stretches = withPlainMarks(text).replace(IN_NO_FONT, '□').split(CHINESE_RUN);
  return stretches.flatMap((stretch, at) => (stretch ? [{ text: stretch, font: at % 2 ? 'chinese' : 'latin' }] : []));
}

export function unprintable(text: string): string[] {
  return [...new Set(withPlainMarks(text).match(IN_NO_FONT))];
}

function withPlainMarks(text: string): string {
  return text
    .replace(/[✅✔☑]/gu, '✓')
    .replace(/[❌✗✘]/gu, '×')
    .replace(/\ufe0f|\u200d/g, '')
    .replaceAll('\t', '  ');
}
