import { SkillError } from 'skillhand/skill';
import { MAX_PDF_PAGES } from './limits.ts';

export interface PageRange {
  first?: number;
  last?: number;
}

export function pageNumbers(name: string, pageCount: number, { first = 1, last = pageCount }: PageRange): number[] {
  const length = Math.min(last, pageCount) - first + 1;
  if (length < 1) throw new SkillError(400, `${name} runs from page 1 to ${pageCount}. Choose pages in that range.`);
  if (length > MAX_PDF_PAGES) {
    throw new SkillError(413, `${name} has ${pageCount} pages and the limit is ${MAX_PDF_PAGES}. Take it in parts.`);
  }
  return Array.from({ length }, (_, index) => first + index);
}

/** Such as `pages 2, 5`. */
export function pageList(numbers: number[]): string {
  const more = numbers.length > 10 ? ` and ${numbers.length - 10} more` : '';
  return `${numbers.length === 1 ? 'page' : 'pages'} ${numbers.slice(0, 10).join(', ')}${more}`;
}
