import type { Period } from './amounts.ts';

export interface Wording {
  unit(currency: string, period?: Period): string;
  unread(url: string, reason: string): string;
  noPrice(site: string): string;
  tooMany(site: string, shown: number, found: number): string;
  notCharted(names: string): string;
  extras(sites: string): string;
  perUser: string;
}

const ENGLISH: Wording = {
  unit: (currency, period) => (period ? `${currency} per ${period}` : `${currency}, no period stated`),
  unread: (url, reason) => `Could not read ${url}: ${reason}`,
  noPrice: (site) => `Found no price on the page of ${site}. It may give prices only on request, or by JavaScript.`,
  tooMany: (site, shown, found) => `Only the first ${shown} of ${found} prices on the page of ${site} are listed.`,
  notCharted: (names) => `Not charted, as no other price has the same currency and period: ${names}.`,
  extras: (sites) => `Amounts with no period, such as fees, are listed but not charted for: ${sites}.`,
  perUser: ' (per user)',
};

const CHINESE: Wording = {
  unit: (currency, period) => (period ? `${currency}/${period === 'month' ? '月' : '年'}` : `${currency}，未注明周期`),
  unread: (url, reason) => `无法读取 ${url}：${reason}`,
  noPrice: (site) => `在 ${site} 的页面上没有找到价格，可能需要询价，或由 JavaScript 显示。`,
  tooMany: (site, shown, found) => `${site} 的页面上有 ${found} 个价格，只列出前 ${shown} 个。`,
  notCharted: (names) => `以下价格没有币种和周期相同的可比项，未画入图表：${names}。`,
  extras: (sites) => `以下网站另有未注明周期的金额（如一次性费用），已列出但未画入图表：${sites}。`,
  perUser: '（每人）',
};

export function wordingIn(language: string): Wording {
  return language === 'zh' ? CHINESE : ENGLISH;
}
