import { messageOf, UsageError } from '../../errors.ts';
import { chooseEmbedder } from '../../planner/embeddings/choose-embedder.ts';
import { createRouter } from '../../planner/router/create-router.ts';
import { readCatalog, readQueries } from '../../planner/router/suite-files.ts';

export interface RouteOptions {
  catalog: string;
  queries: string;
  top: number;
  lexical?: boolean;
}

/** Prints one line of candidates for each query. Notes go to standard error, so standard output is only JSON. */
export async function route(options: RouteOptions, env: NodeJS.ProcessEnv): Promise<void> {
  const { top } = options;
  if (!Number.isInteger(top) || top < 1) throw new UsageError('--top must be a whole number from 1 up, such as 5.');
  const catalog = await readCatalog(options.catalog);
  const queries = await readQueries(options.queries);

  const wanted = !options.lexical && queries.length > 0;
  const embeddings = wanted ? await chooseEmbedder({ env, download: 'wait', notify: console.error }) : undefined;
  let router = createRouter(catalog, {
    embedder: embeddings?.embedder,
    waitMs: Number.POSITIVE_INFINITY,
    onFallback(error) {
      console.error(`Routing is lexical from here on, as embedding failed: ${messageOf(error)}`);
      router = createRouter(catalog);
    },
  });

  try {
    for (const { text } of queries) {
      const { candidates } = await router.shortlist({ text, top });
      console.log(JSON.stringify({ candidates: candidates.map(({ id }) => id) }));
    }
  } finally {
    embeddings?.close();
  }
}
