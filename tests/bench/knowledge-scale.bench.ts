/**
 * A warm search of 2,000 documents against one of 200, through the bot. A stand-in gives the vectors, so the model's own
 * time, which is the same for both, flatters no ratio. Usage: npm run bench -- knowledge-scale [FOLDER]. With a folder
 * as for the knowledge benchmark, its articles are repeated under other titles. Without, the texts are random words.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { folderStorage } from '../../bot/skill-api/folder-storage.ts';
import { startTestBot } from '../../bot/workbench/testing/index.ts';
import { DOCUMENTS, digest, stamp } from '../../skills/knowledge/_shared/documents.ts';
import { splitByHeadings } from '../../skills/knowledge/_shared/passages.ts';
import { partsOf, savePart } from '../../skills/knowledge/_shared/vectors.ts';
import { standInEmbedder } from '../support/embeddings.ts';
import { probeFolder } from '../support/probes.ts';
import { against, median, timeMs } from './figures.ts';

const SEARCHES = 60;
const [folder] = process.argv.slice(2);
const read = (name: string, field: string): string[] =>
  readFileSync(join(folder, name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line)[field]);
const lorem = (words: number, numRuns: number) =>
  fc
    .sample(fc.array(fc.lorem({ maxCount: 1 }), { minLength: words, maxLength: words }), { seed: 1, numRuns })
    .map((it) => it.join(' '));
const texts = folder ? read('documents.jsonl', 'text') : lorem(550, 48);
const queries = folder ? read('dev.jsonl', 'en') : lorem(6, SEARCHES);

/** The store is filled directly, as 2,000 runs would take minutes. */
async function botWith(count: number) {
  const { dir, env, remove } = probeFolder({ config: { skills: ['knowledge.search_knowledge'] } });
  const bot = await startTestBot({ dir, env, adapt: (parts) => ({ ...parts, embedder: standInEmbedder }) });
  const storage = folderStorage(join(bot.env.SKILLHAND_DATA_DIR, 'storage', 'knowledge', 'cli'));
  for (let index = 0; index < count; index++) {
    const document = {
      version: 1,
      title: `Article ${index}`,
      passages: splitByHeadings(texts[index % texts.length]),
    } as const;
    const key = `${DOCUMENTS}${digest(document.title)}/000001-${digest('')}.json`;
    await storage.put(key, JSON.stringify(document));
    for (const part of partsOf(key, document, standInEmbedder.model)) {
      await savePart(storage, part.key, await standInEmbedder.embed(part.pieces.map(({ text }) => text)));
    }
  }
  await stamp(storage);

  const skillTimes: number[] = [];
  const search = (query: string) =>
    timeMs(async () => {
      const { output, reply, steps } = await bot.run('knowledge.search_knowledge', { query, top_k: 3 });
      skillTimes.push(steps.search_knowledge.skill_ms);
      if (output?.documents !== count || output.method !== 'hybrid') throw new Error(reply);
    });
  return { count, search, skillTimes, times: [] as number[], close: () => bot.close().finally(remove) };
}

const bots = [await botWith(200), await botWith(2000)];
try {
  for (const { count, search } of bots)
    console.log(`${count} documents, first search: ${(await search('start')).toFixed(0)} ms`);
  for (let turn = 0; turn < SEARCHES; turn++) {
    for (const { search, times } of bots)
      times.push(await search(queries[Math.floor((turn * queries.length) / SEARCHES)]));
  }
  const [few, many] = bots.map(({ times }) => median(times));
  console.log(
    `Warm, median of ${SEARCHES}: ${few.toFixed(0)} ms for 200, ${many.toFixed(0)} ms for 2,000. ${against(many / few, 2)}`,
  );
  const [least, most] = bots.map(({ skillTimes }) => median(skillTimes.slice(1)));
  console.log(`Of that, in the skill: ${least} ms and ${most} ms, ${(most / least).toFixed(2)}×.`);
} finally {
  await Promise.all(bots.map(({ close }) => close()));
}
