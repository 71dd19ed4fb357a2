/**
 * Prints recall and out-of-scope recognition for labelled suites, lexical and with the configured embedder.
 * Usage: tsx tests/bench/routing-recall.ts FOLDER...   Each folder holds skills.json and dev.jsonl.
 */
import { basename, join } from 'node:path';
import { chooseEmbedder } from '../../bot/planner/embeddings/choose-embedder.ts';
import type { Embedder } from '../../bot/planner/embeddings/embedder.ts';
import { createRouter } from '../../bot/planner/router/create-router.ts';
import type { Shortlist } from '../../bot/planner/router/router.ts';
import { readCatalog, readQueries } from '../../bot/planner/router/suite-files.ts';

interface Outcome {
  wanted: string[];
  /** The lists for `top` 1, 3 and 5. */
  fixed: Shortlist[];
  free: Shortlist;
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
const percent = (values: (number | boolean)[]) => (values.length ? (100 * mean(values.map(Number))).toFixed(1) : '');
const recall = (wanted: string[], { candidates }: Shortlist) =>
  candidates.filter(({ id }) => wanted.includes(id)).length / wanted.length;

async function routeSuite(folder: string, embedder?: Embedder): Promise<Outcome[]> {
  const router = createRouter(await readCatalog(join(folder, 'skills.json')), {
    embedder,
    waitMs: Number.POSITIVE_INFINITY,
    onFallback(error) {
      throw error;
    },
  });
  const outcomes: Outcome[] = [];
  for (const { text, skills } of await readQueries(join(folder, 'dev.jsonl'))) {
    const free = await router.shortlist({ text });
    const fixed = await Promise.all([1, 3, 5].map((top) => router.shortlist({ text, top })));
    outcomes.push({ wanted: skills as string[], fixed, free });
  }
  return outcomes;
}

function figures(outcomes: Outcome[]) {
  const inScope = outcomes.filter(({ wanted }) => wanted.length > 0);
  const outOfScope = outcomes.filter(({ wanted }) => wanted.length === 0);
  const recallAt = (list: number) =>
    percent(inScope.map(({ wanted, fixed }) => recall(wanted, fixed[list] as Shortlist)));
  const fits = inScope.map(({ free }) => free.fit ?? 0).sort((a, b) => a - b);
  const barKeeping95 = fits[Math.floor(fits.length * 0.05)] ?? 0;
  return {
    '@1': recallAt(0),
    '@3': recallAt(1),
    '@5': recallAt(2),
    list: percent(inScope.map(({ wanted, free }) => recall(wanted, free))),
    length: mean(inScope.map(({ free }) => free.candidates.length)).toFixed(1),
    kept: percent(inScope.map(({ free }) => free.fits)),
    refused: percent(outOfScope.map(({ free }) => !free.fits)),
    'refused at 95 kept': percent(outOfScope.map(({ free }) => (free.fit ?? 0) < barKeeping95)),
  };
}

const embeddings = await chooseEmbedder({ env: process.env, download: 'wait', notify: console.error });
console.log(embeddings.status().message);
const { embedder } = embeddings;
// A suite's requests are no secret, so their vectors are cached too, and a second run takes seconds.
const caching: Embedder | undefined = embedder && { ...embedder, embed: (texts) => embedder.embed(texts, 'catalog') };

const rows: Record<string, object> = {};
for (const folder of process.argv.slice(2)) {
  rows[`${basename(folder)}, lexical`] = figures(await routeSuite(folder));
  if (caching) rows[`${basename(folder)}, hybrid`] = figures(await routeSuite(folder, caching));
}
console.table(rows);
embeddings.close();
