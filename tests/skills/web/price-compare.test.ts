import fc from 'fast-check';
import { runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import { amountsIn } from '../../../skills/web/price_compare/amounts.ts';
import skill from '../../../skills/web/price_compare/skill.ts';
import { serve } from '../../support/loopback-server.ts';

async function compare(...pages: (string | undefined)[]) {
  const server = await serve(({ path }, response) => {
    const page = pages[Number(path.slice(1))];
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html' }).end(page);
  });
  const urls = pages.map((_, at) => `${server.url}/${at}`);
  return runSkill(skill, { urls }, { env: { ALLOWED_PRIVATE_HOSTS: server.host } });
}

test.each([
  [
    'cards',
    `<h1>Pricing</h1><div><h3>Team</h3><p>For small teams</p><div><s>$15</s> <span>$</span><b>12</b></div><p>per user / month</p>
     <ul><li>10 seats</li></ul></div><div><h3>Scale</h3><p>$1,200/year</p><p>Save $240</p></div><footer>$5 gift</footer>`,
    ['Team 12 USD per month', 'Scale 1200 USD per year'],
  ],
  [
    'plans across a table',
    '<table><tr><th><th>Basic<th>Plus<tr><td>Monthly price<td>9,90 €<td>19,90 €<tr><td>Seats<td>3<td>10</table>',
    ['Basic 9.9 EUR per month', 'Plus 19.9 EUR per month'],
  ],
  [
    'plans down a table',
    '<table><tr><th>版本<th>月费<th>年费<tr><td>专业版<td>¥99<td>990元</table>',
    ['专业版 99 CNY/月', '专业版 990 CNY/年'],
  ],
  [
    'prose',
    '<p>We raised $5 million. The Solo plan costs £8 a month, billed annually, and Duo is £14 a month.</p>',
    ['Solo 8 GBP per month', 'Duo 14 GBP per month'],
  ],
  [
    'raised cents and footnotes',
    '<h3>Solo</h3><p>$19<sup>99</sup>/month</p><h3>Duo</h3><p>$50<sup>1</sup>/month</p><h3>Trio</h3><p>9€<sup>90</sup>/mois</p>',
    ['Solo 19.99 USD per month', 'Duo 50 USD per month', 'Trio 9.9 EUR per month'],
  ],
  [
    'a German table',
    '<table><tr><th><th>Basis<tr><td>Monatlich<td>9,90 €<tr><td>Jährlich<td>99 €</table>',
    ['Basis 9.9 EUR per month', 'Basis 99 EUR per year'],
  ],
  ['Chinese prose', '<p>基础版每月49元，企业版：¥299/月。原价399元。</p>', ['基础版 49 CNY/月', '企业版 299 CNY/月']],
])('prices are read from %s', async (_layout, page, expected) => {
  const { prices } = (await compare(page)).data;
  expect(prices.map(({ plan, price, unit }) => `${plan} ${price} ${unit}`)).toEqual(expected);
});

test('only like is compared with like, and the reply leads with what is missing', async () => {
  const { data, message } = await compare(
    '<title>Pricing | Acme</title><p>Setup: $99</p><p>Pro: $10/mo</p>',
    '<title>Bolt plans and pricing</title><p>Pro: $20/mo</p><p>Training: $5</p><p>Max: €30/mo</p>',
    '<title>Cove</title><p>Contact sales.</p>',
    undefined,
  );
  const rows = [
    { plan: 'Acme Pro', price: 10 },
    { plan: 'Bolt Pro', price: 20 },
  ];
  expect(data.comparable).toEqual([{ unit: 'USD per month', rows }]);
  expect(message).toMatch(
    /^Could not read .*404.*no price on the page of Cove.*Not charted.*Bolt Max\. Amounts .* Acme, Bolt\. Found 5 prices on 2 of 4/,
  );
  expect((await compare(undefined)).code).toBe(424);
});

test('a price for each person says so in the chart', async () => {
  const { data } = await compare('<title>Acme</title><p>Pro: $10/user/mo</p><p>Max: $90/mo</p>');
  expect(data.comparable[0]?.rows.map(({ plan }) => plan)).toEqual(['Acme Pro (per user)', 'Acme Max']);
});

test('an amount reads the same in each way of writing numbers', () => {
  const property = fc.property(fc.nat(99_999_999), fc.constantFrom('en-US', 'de-DE', 'fr-FR'), (cents, locale) => {
    const written = (cents / 100).toLocaleString(locale, { style: 'currency', currency: 'EUR' }).replace(/\s€/, ' €');
    expect(amountsIn(written, false)).toMatchObject([{ price: cents / 100, currency: 'EUR' }]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
