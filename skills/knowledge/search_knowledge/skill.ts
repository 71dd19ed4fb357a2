import { type Call, counted, type Done, defineSkill, type Pending, z } from 'skillhand/skill';
import { MAX_CHANNEL_MB } from '../_shared/documents.ts';
import type { Findings } from './search.ts';

/** Below this score, the best passage is often beside the point. By words alone, it needs more than half of them. */
const GOOD_SCORE = { hybrid: 0.37, lexical: 0.42 };

const input = z.object({
  query: z.string().trim().min(1).max(1000).describe('The question, as it was asked, or some keywords.'),
  top_k: z.int().min(1).max(20).default(5).describe('How many passages to return at most.'),
  threshold: z.number().min(0).max(1).default(0.2).describe('The least score. 1 needs every word of the query.'),
});

const output = z.object({
  passages: z.array(
    z.object({
      source: z.string().describe("The document's title."),
      location: z.string().describe('Its headings or its page.'),
      text: z.string(),
      score: z.number().describe("From 0 to 1, by meaning and by the share of the query's words that it holds."),
      channel: z.string().optional().describe('The channel that shares it, if that is another.'),
    }),
  ),
  documents: z.int().describe('How many documents were searched.'),
  match: z.enum(['good', 'weak', 'none']).describe('How well the best passage fits. A weak one may not answer.'),
  method: z.enum(['hybrid', 'lexical']).describe('Whether meaning counted, or words alone.'),
});

export default defineSkill({
  version: '1.0.0',
  display_name: 'Search the knowledge base',
  description:
    "Finds passages that answer a question in the documents added to this channel's knowledge, with sources.",
  not_for: 'Searching the web, Slack messages or stored files.',
  keywords: [
    'knowledge base',
    'search docs',
    'look up',
    'handbook',
    'policy',
    'faq',
    '知识库',
    '搜索',
    '查找',
    '检索',
    '文档',
  ],
  patterns: [
    String.raw`\b(?:search|ask|check) (?:the |our )?(?:knowledge(?: base)?|kb|docs|documents)(?: for| about|:) ?(?<query>.+)`,
    String.raw`\b(?:search for|look up|find) (?<query>.+) in (?:the |our )?(?:knowledge(?: base)?|kb|docs|documents)\b`,
    String.raw`\bwhat (?:do|does) (?:the |our )?(?:knowledge base|docs|documents|handbook) say about (?<query>.+)`,
    String.raw`(?:在?知识库[里中]?(?:搜索|查找|查询|检索|查|找)|(?:搜索|查询|检索|查)知识库)(?:一下)?[\s:：]*(?<query>.+)`,
  ],
  examples: [
    'search the knowledge base for refund policy',
    'what do our docs say about on-call handover',
    '在知识库里搜索退款政策',
    '查知识库：报销流程是什么',
  ],
  runbook:
    "Answer only from the passages, and name their sources. If none answers the question, say that the documents do not say. If the method is lexical, try the documents' own words and language first.",
  limits: `Searches up to ${MAX_CHANNEL_MB} MB of text a channel, in this one and those that share theirs, and returns up to 20 passages.`,
  input,
  output,
  aliases: { query: ['q', 'question', 'text'], top_k: ['k', 'limit'], threshold: ['min_score'] },
  effect: 'none',
  // It writes only the vectors that documents lack.
  uses: { storage: 'write', shared_knowledge: true, embeddings: true },
  timeout_ms: 120_000,
  memory_mb: 1024,
  max_files: 0,
  packages: ['porter2'],
  warm: () => import('./search.ts'),
  run: (given, call) => answer(given, undefined, call),
  poll: answer,
  cancel: () => 'Stopped searching.',
});

async function answer(
  given: z.output<typeof input>,
  handle: string | undefined,
  call: Call,
): Promise<Done<z.input<typeof output>> | Pending> {
  const { search } = await import('./search.ts');
  const found = await search(given, handle, call);
  if ('handle' in found) return found;
  const { hits, documents, lexical } = found;
  const [best] = hits;
  const method = lexical < documents ? 'hybrid' : 'lexical';
  const match = !best ? 'none' : best.score < GOOD_SCORE[method] ? 'weak' : 'good';
  return {
    message:
      documents === 0
        ? "This channel's knowledge is empty. Add a document first."
        : summarize(found, match === 'weak', call),
    data: { passages: hits.slice(0, given.top_k), documents, match, method },
  };
}

function summarize({ hits: [best], documents, lexical }: Findings, isWeak: boolean, { embeddings }: Call): string {
  const searched = `Searched ${counted(documents, 'document')}`;
  const partly = lexical > 0 ? `, ${lexical.toLocaleString('en')} of them by words only so far` : '';
  const how = embeddings ? `${searched}${partly}.` : `${searched} by words only, as no embedder is available.`;
  if (!best) return `The documents do not say. ${how}`;
  const source = [`"${best.source}"`, best.location].filter(Boolean).join(', ');
  const lead = isWeak ? 'The documents do not say so directly. The nearest passage is from' : 'From';
  return `${lead} ${source}:\n${best.text}\n\n${how}`;
}
