/**
 * Routing time against wink-bm25-text-search on the same terms, and how time and memory grow with the catalog.
 * The vectors are random, of the default model's size, and ready beforehand, so no embedding is timed.
 * Usage: tsx tests/bench/routing.bench.ts [SUITE_FOLDER]   Without a folder, the 1,363 skills are generated.
 */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { type Embedder, normalized } from '../../bot/planner/embeddings/embedder.ts';
import { createRouter } from '../../bot/planner/router/create-router.ts';
import type { Routable } from '../../bot/planner/router/router.ts';
import { readCatalog, readQueries } from '../../bot/planner/router/suite-files.ts';
import { termsOf } from '../../bot/planner/router/terms.ts';

setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

let seed = 1;
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}
/** Word frequencies follow Zipf's law, as in real text. */
const prose = (words: number) => Array.from({ length: words }, () => `w${Math.floor(8_000 ** random())}`).join(' ');

const folder = process.argv[2];
const catalog: Routable[] = folder
  ? await readCatalog(join(folder, 'skills.json'))
  : Array.from({ length: 1_363 }, (_, index) => ({ id: `skill${index}`, description: prose(80) }));
const queries = folder
  ? (await readQueries(join(folder, 'dev.jsonl'))).map(({ text }) => text)
  : Array.from({ length: 250 }, (_, index) => (index % 3 ? prose(15) : `${prose(10)} and ${prose(10)}`));

const pool = Array.from({ length: 64 }, () => normalized(Float32Array.from({ length: 384 }, () => random() - 0.5)));
const embedder: Embedder = {
  model: 'random',
  embed: async (texts) => texts.map(() => pool[Math.floor(random() * pool.length)] as Float32Array),
};

/** The best of five rounds, in processor time, so that other work on the machine counts little. */
async function msPerQuery(search: (text: string) => unknown): Promise<number> {
  const rounds: number[] = [];
  while (rounds.length < 5) {
    const start = process.cpuUsage();
    for (const text of queries) await search(text);
    const { user, system } = process.cpuUsage(start);
    rounds.push((user + system) / 1_000 / queries.length);
  }
  return Math.min(...rounds);
}

function libraryIndex(): (text: string) => unknown {
  const engine = createRequire(import.meta.url)('wink-bm25-text-search')();
  engine.defineConfig({ fldWeights: { text: 1 } });
  engine.definePrepTasks([termsOf]);
  for (const [index, skill] of catalog.entries()) engine.addDoc({ text: JSON.stringify(Object.values(skill)) }, index);
  engine.consolidate();
  return (text) => engine.search(text, 5);
}

function usedMegabytes(): number {
  collectGarbage();
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 1e6;
}

const routers: unknown[] = [];
async function measure(copies: number, options: { embedder?: Embedder }): Promise<{ ms: number; megabytes: number }> {
  const skills = Array.from({ length: copies }, (_, copy) => catalog.map((it) => ({ ...it, id: `${it.id}_${copy}` })));
  const before = usedMegabytes();
  const router = createRouter(skills.flat(), options);
  // Kept alive, so that freeing one router is not credited to the next.
  routers.push(router);
  const ms = await msPerQuery((text) => router.shortlist({ text }));
  return { ms, megabytes: usedMegabytes() - before };
}

const lexical = await measure(1, {});
const hybrid = await measure(1, { embedder });
const larger = await measure(4, { embedder });
const library = await msPerQuery(libraryIndex());

const times = (ratio: number) => `${ratio.toFixed(1)}×`;
console.log(`routing: ${catalog.length} skills, BM25 library ${library.toFixed(2)} ms a request`);
console.log(`  lexical ${lexical.ms.toFixed(2)} ms, ${times(lexical.ms / library)} the library`);
console.log(
  `  hybrid  ${hybrid.ms.toFixed(2)} ms, ${times(hybrid.ms / library)} the library (target: 3×), ${hybrid.megabytes.toFixed(1)} MB`,
);
console.log(
  `  4× the skills: ${times(larger.ms / hybrid.ms)} the time, ${times(larger.megabytes / hybrid.megabytes)} the memory`,
);
