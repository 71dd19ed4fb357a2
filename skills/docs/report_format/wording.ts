import { languageOf } from '../../_shared/language.ts';
import type { ReportInput } from './report.ts';

export type Translate = (label: string) => string;

export const DAMAGED_IMAGE = 'Left out, as it is damaged or is not an image: ';

const OWN_WORDS: Record<string, Record<string, string>> = {
  zh: { Yes: '是', No: '否', [DAMAGED_IMAGE]: '以下图片已损坏或不是图片，未收入报告：' },
};

export function wordingOf(input: ReportInput): { language: string; translate: Translate } {
  const language = input.language ?? languageOf(input.language_of || contentOf(input));
  const [base = ''] = language.split('-');
  const words = new Map(Object.entries({ ...OWN_WORDS[base], ...input.translations?.[base] }));
  // What follows in brackets is a value, as in "Commits (7d)".
  return {
    language,
    translate: (label) => words.get(label) ?? label.replace(/^[^(]*?(?= \(|$)/, (start) => words.get(start) ?? start),
  };
}

export function dateIn(language: string, isoDate: string): string {
  const format = new Intl.DateTimeFormat(language === 'en' ? 'en-GB' : language, {
    dateStyle: 'long',
    timeZone: 'UTC',
  });
  return format.format(new Date(isoDate));
}

function contentOf({ title, summary, sections }: ReportInput): string {
  const rows = (sections ?? []).flatMap((section) => section?.rows?.slice(0, 50) ?? []);
  const prose = (sections ?? []).map((section) => [
    section?.heading,
    section?.text,
    section?.plain_text,
    section?.items,
  ]);
  return [title, summary, prose, rows.map((row) => Object.values(row ?? {}))].flat(3).join(' ');
}
