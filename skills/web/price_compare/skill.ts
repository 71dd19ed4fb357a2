import { ALLOWED_PRIVATE_HOSTS } from 'skillhand/http';
import { defineSkill, z } from 'skillhand/skill';
import { HTML_PACKAGES } from '../../_shared/documents/limits.ts';

const MAX_PAGES = 20;
/** Of one page. */
export const MAX_PRICES = 12;

const input = z.object({
  urls: z.array(z.string().max(8192)).max(MAX_PAGES).describe('The addresses of the pricing pages.'),
  language_of: z.string().optional().describe("A text in the language to answer in. Default: the pages'."),
  encoding: z.string().optional().describe('Of the pages, such as gbk. Default: as stated, or detected.'),
});

const output = z.object({
  prices: z.array(
    z.object({
      site: z.string(),
      plan: z.string(),
      price: z.number(),
      unit: z.string().describe('The currency and period.'),
      quote: z.string().describe("The page's own words."),
    }),
  ),
  comparable: z
    .array(z.object({ unit: z.string(), rows: z.array(z.object({ plan: z.string(), price: z.number() })) }))
    .describe('The prices that share a unit, as rows to chart.'),
  sources: z.array(z.object({ site: z.string(), title: z.string(), url: z.string(), about: z.string() })),
  gaps: z.array(z.string()).describe('What could not be read, found or compared.'),
  language: z.string(),
});

export type Input = z.output<typeof input>;
export type Output = z.input<typeof output>;

export default defineSkill({
  version: '1.0.0',
  display_name: 'Compare prices on web pages',
  description:
    'Lists the plans and prices that pricing pages state, each with a quote, and names the pages that give none.',
  not_for: 'A report with charts (the competitor_report template), or finding the pages (web.search).',
  keywords: ['pricing page', 'compare prices', 'plans', '比价', '价格对比', '定价页'],
  examples: [
    'compare the prices on https://a.example.com/pricing and https://b.example.com/plans',
    '对比 https://a.example.com/pricing 和 https://b.example.com/plans 的价格',
  ],
  limits: `${MAX_PAGES} pages of 5 MB, and ${MAX_PRICES} prices a page. It runs no JavaScript, and converts no currency or period.`,
  input,
  output,
  aliases: { urls: ['links', 'pages'] },
  destinations: ['urls'],
  effect: 'none',
  timeout_ms: 90_000,
  memory_mb: 2048,
  max_files: 0,
  uses: { network: 'internet', env: [ALLOWED_PRIVATE_HOSTS] },
  packages: [...HTML_PACKAGES, '@exodus/bytes', 'html-encoding-sniffer', 'linkedom', 'marked', 'mime-types'],
  warm: () => import('./compare.ts'),
  run: async (request, call) => (await import('./compare.ts')).comparePrices(request, call),
});
