/**
 * How often a search through the bot finds the answer, and how often it says that there is none.
 * Usage: npm run bench -- knowledge FOLDER, which holds documents.jsonl ({title, text}) and dev.jsonl ({en, zh, source,
 * answer}). SKILLHAND_EMBEDDINGS chooses the embedder. Vectors are cached on disk, so a second run is much quicker.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chooseEmbedder } from '../../bot/planner/embeddings/choose-embedder.ts';
import { startTestBot } from '../../bot/workbench/testing/index.ts';
import { probeFolder } from '../support/probes.ts';

const [folder] = process.argv.slice(2);
if (!folder) {
  console.log('knowledge: needs a folder with documents.jsonl and dev.jsonl.');
  process.exit(0);
}
const read = (name: string) =>
  readFileSync(join(folder, name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const documents = read('documents.jsonl');
// The ranking's constants were chosen on the even lines.
const questions = read('dev.jsonl').map((it, line) => ({ ...it, isUnseen: line % 2 === 1 }));

const { embedder, status, close } = await chooseEmbedder({ env: process.env, download: 'wait', notify: console.error });
const cached = embedder && { ...embedder, embed: (texts: string[]) => embedder.embed(texts, 'catalog') };
const { dir, env, remove } = probeFolder({ config: { skills: ['knowledge.*'] } });
const bot = await startTestBot({ dir, env, adapt: (parts) => ({ ...parts, embedder: cached }) });

async function run(name: string, input: Record<string, unknown>) {
  const { status, reply, output } = await bot.run(`knowledge.${name}`, input);
  if (status !== 'completed') throw new Error(reply);
  return output as { passages: { source: string; text: string }[]; match: string; method: string };
}

async function askAll(language: string) {
  const results = [];
  for (const it of questions) {
    const { passages, match, method } = await run('search_knowledge', { query: it[language], top_k: 3 });
    if (embedder && method !== 'hybrid') throw new Error('The embedder failed, so these figures would be of no use.');
    results.push({
      ...it,
      match,
      isHit: passages.some(({ source, text }) => source === it.source && text.includes(it.answer)),
    });
  }
  return results;
}

const share = (all, holds) => `${((100 * all.filter(holds).length) / all.length).toFixed(1)}% of ${all.length}`;
const matches = (all) =>
  `${share(all, (it) => it.match === 'none')} not found, ${share(all, (it) => it.match === 'weak')} weak`;

try {
  console.log(status().message);
  for (const document of documents) await run('add_document', document);
  for (const language of ['en', 'zh']) {
    const results = await askAll(language);
    const unseen = results.filter((it) => it.isUnseen);
    console.log(
      `${language}: in the first three for ${share(results, (it) => it.isHit)}; on the odd lines, ${share(unseen, (it) => it.isHit)}`,
    );
  }

  const absent = new Set(documents.filter((_, index) => index % 4 === 0).map(({ title }) => title));
  for (const title of absent) await run('remove_document', { title });
  for (const language of ['en', 'zh']) {
    const results = await askAll(language);
    console.log(`${language}, articles left out: ${matches(results.filter((it) => absent.has(it.source)))}`);
    console.log(`${language}, articles still there: ${matches(results.filter((it) => !absent.has(it.source)))}`);
  }
} finally {
  await bot.close();
  close();
  remove();
}
