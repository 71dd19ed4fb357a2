import { type Call, counted, type Done, SkillError } from 'skillhand/skill';
import { languageOf } from '../../_shared/language.ts';
import { readSite, type Site } from './read-site.ts';
import { type Input, MAX_PRICES, type Output } from './skill.ts';
import { type Wording, wordingIn } from './wording.ts';

const PER_USER = /(?:\/|\bper|\ba) ?(?:user|seat|agent|member|person)\b|[每/／](?:人|用户|坐席)/i;

export async function comparePrices({ urls, language_of: sample, encoding }: Input, call: Call): Promise<Done<Output>> {
  if (urls.length === 0)
    throw new SkillError(400, 'There is no page to compare. Give links, or a search that finds some.');
  const addresses = [...new Set(urls)];
  const read = await Promise.allSettled(addresses.map((address) => readSite(address, encoding, call)));
  const sites = withDistinctNames(read.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : [])));
  const language = languageOf(sample || sites.map(({ about }) => about).join(' '));
  const wording = wordingIn(language);

  const gaps = read.flatMap((result, at) => {
    if (result.status === 'fulfilled') return [];
    if (!(result.reason instanceof SkillError)) throw result.reason;
    return [wording.unread(addresses[at] ?? '', result.reason.message)];
  });
  if (sites.length === 0) throw new SkillError(424, gaps.join(' '));
  for (const { name, offers } of sites) {
    if (offers.length === 0) gaps.push(wording.noPrice(name));
    if (offers.length > MAX_PRICES) gaps.push(wording.tooMany(name, MAX_PRICES, offers.length));
  }

  const prices = sites.flatMap((site) => pricesOf(site, wording));
  const planPrices = sites.flatMap((site) => pricesOf({ ...site, offers: plansOf(site) }, wording));
  const units = [...new Set(planPrices.map(({ unit }) => unit))];
  const groups = units.map((unit) => ({
    unit,
    rows: chartRows(
      planPrices.filter((price) => price.unit === unit),
      wording,
    ),
  }));
  const alone = groups.filter(({ rows }) => rows.length === 1).flatMap(({ rows }) => rows.map(({ plan }) => plan));
  if (alone.length > 0) gaps.push(wording.notCharted(alone.join(', ')));

  const withExtras = sites.filter((site) => plansOf(site).length < site.offers.length).map(({ name }) => name);
  if (withExtras.length > 0) gaps.push(wording.extras(withExtras.join(', ')));

  const priced = sites.filter(({ offers }) => offers.length > 0).length;
  const found = `Found ${counted(prices.length, 'price')} on ${priced} of ${counted(addresses.length, 'page')}.`;
  const sources = sites.map(({ name, title, url, about }) => ({ site: name, title, url: url.href, about }));
  const comparable = groups.filter(({ rows }) => rows.length > 1).sort((a, b) => b.rows.length - a.rows.length);
  return { message: [...gaps, found].join(' '), data: { prices, comparable, sources, gaps, language } };
}

/** Beside prices by the month or year, an amount with no period is a fee or an add-on. */
function plansOf({ offers }: Site): Site['offers'] {
  const recurring = offers.filter(({ period }) => period);
  return recurring.length > 0 ? recurring : offers;
}

function pricesOf({ name, offers }: Site, wording: Wording): Output['prices'] {
  const plansFirst = offers.toSorted((a, b) => Number(!a.period) - Number(!b.period));
  return plansFirst.slice(0, MAX_PRICES).map(({ plan, price, currency, period, quote }) => ({
    site: name,
    plan,
    price,
    unit: wording.unit(currency, period),
    quote,
  }));
}

/** A chart adds up rows with one label, so each gets its own. A price for each person must not pass for a whole team's. */
function chartRows(prices: Output['prices'], wording: Wording): { plan: string; price: number }[] {
  const taken = new Set<string>();
  return prices.map(({ site, plan, price, quote }) => {
    const name =
      (plan.includes(site) ? plan : `${site} ${plan}`.trim()) + (PER_USER.test(quote) ? wording.perUser : '');
    let label = name;
    for (let copy = 2; taken.has(label.toLowerCase()); copy++) label = `${name} (${copy})`;
    taken.add(label.toLowerCase());
    return { plan: label, price };
  });
}

/** Two pages of one site share its name. Two sites cannot. */
function withDistinctNames(sites: Site[]): Site[] {
  const isShared = (site: Site): boolean =>
    sites.some(({ name, url }) => name === site.name && url.host !== site.url.host);
  return sites.map((site) => (isShared(site) ? { ...site, name: site.url.host } : site));
}
