import { Readability } from '@mozilla/readability';
import { isTooDeep } from '../../_shared/documents/nesting.ts';
import { pageTree } from '../_shared/page-tree.ts';

/** Less than this is a notice or a list of links. The library's 500 is a long article in Chinese. */
const MIN_ARTICLE_CHARACTERS = 100;

/** The HTML of a page's article, if it has one. */
export function articleOf(source: string): string | undefined {
  if (isTooDeep(source)) return undefined;
  const reader = new Readability(pageTree(source, ['aside']) as never, { charThreshold: MIN_ARTICLE_CHARACTERS });
  const { content, textContent } = reader.parse() ?? {};
  const length = textContent?.replace(/\s+/g, ' ').length ?? 0;
  return content && length >= MIN_ARTICLE_CHARACTERS ? content : undefined;
}
