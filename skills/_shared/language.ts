/** `zh` or `ja` where those scripts carry more of the text than spelled words do, and otherwise `en`. */
export function languageOf(text: string): string {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const han = count(/\p{Script=Han}/gu);
  const kana = count(/[\p{Script=Hiragana}\p{Script=Katakana}]/gu);
  if (han + kana <= count(/[\p{Script=Latin}\p{Script=Cyrillic}]{2,}/gu)) return 'en';
  return kana > han / 5 ? 'ja' : 'zh';
}
