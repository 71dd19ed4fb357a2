import { ALLOWED_PRIVATE_HOSTS } from 'skillhand/http';
import { defineSkill, file, z } from 'skillhand/skill';

export default defineSkill({
  version: '1.0.0',
  display_name: 'Read a web page',
  description: 'Reads the title and article of a web page. Use when someone gives a link to read, quote or summarise.',
  not_for: 'Calling an API, searching the web (web.search), or pages that need a login or JavaScript.',
  keywords: ['web page', 'website', 'article', 'link', 'url', 'read', '网页', '链接', '文章', '读取'],
  patterns: [
    String.raw`\b(?:read|open|text of)\s+(?:(?:the|this)\s+)?(?:(?:web ?)?page|article|link)?:?\s*(?:at\s+)?(?<url>https?://[^\s<>]*[^\s<>.,;!?])`,
    String.raw`(?:读取|阅读|读一下|打开)(?:这个)?(?:网页|链接|文章)?[:：]?\s*(?<url>https?://[^\s<>，。]+)`,
  ],
  examples: [
    'read https://example.com/changelog',
    'what does the article at https://example.com/post say?',
    '读取网页 https://example.com/notice',
  ],
  limits: 'Pages up to 5 MB, and 5 redirects. Text past 100,000 characters is returned as a file.',
  input: z.object({
    url: z.string().max(8192).describe('The full address of the page.'),
    whole_page: z.boolean().default(false).describe('Also what is around the article. For price lists and indexes.'),
    encoding: z.string().optional().describe('Of the page, such as gbk. Default: as stated, or detected.'),
  }),
  output: z.object({
    url: z.string().describe('The address after any redirects.'),
    title: z.string(),
    text: z.string(),
    file: file('The whole text, when it is too long for `text`.').optional(),
  }),
  aliases: { url: ['link', 'page', 'address'] },
  destinations: ['url'],
  effect: 'none',
  timeout_ms: 30_000,
  memory_mb: 1024,
  max_files: 1,
  uses: { network: 'internet', env: [ALLOWED_PRIVATE_HOSTS] },
  packages: [
    '@exodus/bytes',
    'html-encoding-sniffer',
    'html-to-text',
    'mime-types',
    '@mozilla/readability',
    'linkedom',
    'htmlparser2',
  ],

  warm: () => import('./read-page.ts'),
  async run(request, call) {
    const { readPage } = await import('./read-page.ts');
    return readPage(request, call);
  },
});
