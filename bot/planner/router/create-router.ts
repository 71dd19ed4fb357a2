import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { acceptedEndings, attachmentMatch } from './attachments.ts';
import { intentsOf } from './intents.ts';
import { coverage, indexWords, type LexicalScores } from './lexical-index.ts';
import { type MeaningOptions, meaningReader } from './meaning-reader.ts';
import { contenders, contributions, type Signals, scoreOf, strengthsOf, strongest } from './ranking.ts';
import type { Query, Routable, Router, Shortlist } from './router.ts';
import type { SemanticScores } from './semantic-index.ts';
import { topicTerms } from './terms.ts';

/** The router's view of a catalog. Skills are known by their place in it. */
interface Index {
  catalog: Routable[];
  everySkill: number[];
  endings: string[][];
}

/** A request, or a part of one, with what its meaning says if there is an embedder. */
interface Passage {
  text: string;
  words: LexicalScores;
  semantic?: SemanticScores;
}

const THREAD_TURNS = 2;
const READ_AHEAD = { max: 100, ttl: 10_000 };
/** An intent's best skill is sought among this many that lead for the whole request, and as many for its own words. */
const INTENT_POOL = 20;
/** What each kind of evidence adds to a fit, of which 1 is enough. Without meaning, words must carry it alone. */
const FIT = { closeness: 4, coverage: 0.8, coverageAlone: 2, attachment: 0.4 };

/** Indexes `catalog` once. Make a new router when the catalog changes. */
export function createRouter(catalog: Routable[], options: MeaningOptions = {}): Router {
  const index = {
    catalog,
    everySkill: [...catalog.keys()],
    endings: catalog.map(acceptedEndings),
  };
  const readWords = indexWords(catalog);
  const reader = meaningReader(catalog, options);
  const ahead = new LRUCache<string, Promise<Passage[]>>(READ_AHEAD);

  /** The words are read while the embedder works. */
  async function read(texts: string[], withMeaning: boolean): Promise<Passage[]> {
    const [meanings, passages] = await Promise.all([
      withMeaning ? reader.read(texts) : undefined,
      nextTurn().then(() => texts.map((text) => ({ text, words: readWords(text) }))),
    ]);
    return passages.map((passage, place) => ({ ...passage, semantic: meanings?.[place] }));
  }
  const readRequest = (text: string): Promise<Passage[]> => read([text, ...intentsOf(text)], text.trim() !== '');

  return {
    warm: reader.warm,
    readAhead(text) {
      const reading = ahead.get(text) ?? readRequest(text);
      ahead.set(text, reading);
      reading.catch(() => ahead.delete(text));
    },
    async shortlist(query) {
      const reading = ahead.get(query.text) ?? readRequest(query.text);
      ahead.delete(query.text);
      const [request, ...intents] = (await reading) as [Passage, ...Passage[]];
      const before = (query.history ?? []).slice(-THREAD_TURNS).reverse().join('\n').trim();
      const [thread] = before ? await read([before], request.semantic !== undefined) : [];
      return rank(index, query, { request, intents, thread });
    },
  };
}

function rank(
  index: Index,
  query: Query,
  passages: { request: Passage; intents: Passage[]; thread?: Passage },
): Shortlist {
  const { request, intents, thread } = passages;
  const { attachments = [], allowed, top } = query;
  const idOf = (skill: number): string => (index.catalog[skill] as Routable).id;
  const usable = allowed ? index.everySkill.filter((skill) => allowed(idOf(skill))) : index.everySkill;
  const signalsOf = ({ words, semantic }: Passage): Signals => ({
    ...words,
    meaning: semantic?.meaning(usable),
  });

  const signals = signalsOf(request);
  if (thread) signals.thread = strengthsOf(signalsOf(thread));
  if (attachments.length > 0)
    signals.attachment = Float32Array.from(index.endings, (own) => attachmentMatch(own, attachments));
  const strengths = strengthsOf(signals);
  const ranked = top === undefined ? contenders(usable, strengths) : strongest(usable, strengths, top);

  // Each intent's best skill gets a place. In a list of fixed length, the weakest of the others make room.
  const pool = intents.length > 0 ? strongest(usable, strengths, INTENT_POOL) : [];
  const leaders = intents.flatMap((intent) => leaderOf(index, intent, usable, pool));
  const kept = [...new Set([...ranked.slice(0, 1), ...leaders, ...ranked])].slice(0, top);
  const chosen = strongest(kept, strengths, kept.length);

  const [best] = chosen;
  const fit = best === undefined ? 0 : fitOf(index, request, signals, best);
  return {
    candidates: chosen.map((skill) => ({
      id: idOf(skill),
      score: scoreOf(strengths[skill] as number),
      signals: contributions(signals, skill),
    })),
    fit,
    fits: fit >= 1 || leaders.includes(best ?? -1),
    method: request.semantic ? 'hybrid' : 'lexical',
  };
}

/** The best skill for one part of a request, if it fits that part. */
function leaderOf(index: Index, intent: Passage, usable: number[], pool: number[]): number[] {
  const { words } = intent;
  const among = [...new Set([...pool, ...strongest(usable, strengthsOf(words), INTENT_POOL)])];
  const signals = { ...words, meaning: intent.semantic?.meaning(among) };
  return strongest(among, strengthsOf(signals), 1).filter((skill) => fitOf(index, intent, signals, skill) >= 1);
}

/** The thread plays no part here, or "thanks" would fit whatever ran last. */
function fitOf({ catalog }: Index, { text, semantic }: Passage, signals: Signals, skill: number): number {
  const covered = coverage(catalog[skill] as Routable, text);
  // Small talk has no topic, which leaves it fairly close to everything.
  const closenessWeight = topicTerms(text).size > 0 ? FIT.closeness : FIT.closeness / 2;
  const said = semantic
    ? closenessWeight * semantic.closeness(skill) + FIT.coverage * covered
    : FIT.coverageAlone * covered;
  const evidence = said + FIT.attachment * (signals.attachment?.[skill] ?? 0);
  return signals.pattern?.[skill] ? Math.max(1, evidence) : evidence;
}
