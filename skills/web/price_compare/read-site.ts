import { type Call, excerpt } from 'skillhand/skill';
import { htmlToMarkdown } from '../../_shared/documents/html.ts';
import { checkDepth } from '../../_shared/documents/nesting.ts';
import { languageOf } from '../../_shared/language.ts';
import { fetchPage } from '../_shared/fetch-page.ts';
import { pageTree } from '../_shared/page-tree.ts';
import { type Offer, offersIn } from './offers.ts';

/** One slow site must not cost the comparison the others. */
const PAGE_TIMEOUT_MS = 25_000;
const FORMER_PRICES = ['[class*=line-through]', '[style*=line-through]'];
const PRICING_WORDS = /\b(?:pricing|prices?|plans?|and|our)\b|&|价格|定价|套餐|方案/gi;

export interface Site {
  name: string;
  url: URL;
  title: string;
  /** The start of the page. */
  about: string;
  offers: Offer[];
}

export async function readSite(address: string, encoding: string | undefined, call: Call): Promise<Site> {
  const signal = AbortSignal.any([call.signal, AbortSignal.timeout(PAGE_TIMEOUT_MS)]);
  const { url, source, isHtml } = await fetchPage(address, encoding, call, signal);
  if (isHtml) checkDepth(source, 'The page');
  const tree = pageTree(isHtml ? source : '', FORMER_PRICES);
  const title = excerpt(tree.querySelector('title')?.textContent ?? '');
  const declared = tree.querySelector('meta[property="og:site_name"]')?.getAttribute('content');
  const markdown = isHtml ? htmlToMarkdown(String(tree), 'The page') : source;
  const name = excerpt(declared ?? '', 40) || nameInTitle(title) || url.hostname.replace(/^www\./, '');
  return { name, url, title, about: excerpt(markdown, 400), offers: offersIn(markdown, languageOf(markdown) === 'zh') };
}

/** "Pricing | Acme" and "Acme plans and pricing" are both Acme's. */
function nameInTitle(title: string): string | undefined {
  const parts = title.split(/ [-–—] |[|·:｜_]/).map((part) => part.replace(PRICING_WORDS, '').trim());
  return parts.filter((part) => part !== '' && part.length <= 24).sort((a, b) => a.length - b.length)[0];
}
