import type { Catalog } from '../bot/catalog/templates/catalog.ts';
import { allTools } from '../bot/engine/rights/offered.ts';
import { UsageError } from '../bot/errors.ts';
import { chooseEmbedder, hasRuntime, LOCAL_NAME, NO_RUNTIME } from '../bot/planner/embeddings/choose-embedder.ts';
import type { Embedder } from '../bot/planner/embeddings/embedder.ts';
import { embedCatalog, type SkillVectors } from '../bot/planner/router/skill-vectors.ts';
import { botEnvOf, type ResolvedStage } from './stage-settings.ts';

interface Routing {
  /** The model that the embedder function carries, if there is to be one. */
  model?: string;
  vectors: SkillVectors;
  notes: string[];
}

const BUDGET_MS = 20_000;
const SKILLS_AT_ONCE = 10;
const NONE: SkillVectors = { version: 1, vectors: {} };
const CONSEQUENCE = 'The embedder computes the rest after each cold start, and routing is lexical until it has.';

/** Computes the skills' vectors if the model is on this machine. It downloads nothing, and asks no server. */
export async function planRouting(catalog: Catalog, settings: ResolvedStage, cacheDir: string): Promise<Routing> {
  const env = botEnvOf(settings);
  const isLocal = (env.SKILLHAND_EMBEDDINGS ?? 'local') === 'local';
  if (isLocal && !hasRuntime()) throw new UsageError(`${NO_RUNTIME}, or put SKILLHAND_EMBEDDINGS: off in aws.bot_env.`);
  const { embedder, close } = await chooseEmbedder({ env, cacheDir, download: 'never' });
  try {
    if (!isLocal) return { vectors: NONE, notes: [] };
    if (embedder) return { model: embedder.model, ...(await embedInTime(catalog, embedder)) };
    const note = `No skill vectors were computed: \`skillhand eval\` fetches the model for that. ${CONSEQUENCE}`;
    return { model: LOCAL_NAME, vectors: NONE, notes: [note] };
  } finally {
    close();
  }
}

/** Vectors are cached on disk, so each synth goes on from where the last one ran out of time. */
async function embedInTime(catalog: Catalog, embedder: Embedder): Promise<Omit<Routing, 'model'>> {
  const tools = allTools(catalog);
  const stopAt = Date.now() + BUDGET_MS;
  const vectors: SkillVectors = { version: 1, vectors: {} };
  for (let done = 0; done < tools.length; done += SKILLS_AT_ONCE) {
    if (Date.now() > stopAt) {
      const note = `${done} of ${tools.length} skills have vectors. Synthesise again for more. ${CONSEQUENCE}`;
      return { vectors, notes: [note] };
    }
    Object.assign(vectors.vectors, (await embedCatalog(tools.slice(done, done + SKILLS_AT_ONCE), embedder)).vectors);
  }
  return { vectors, notes: [] };
}
