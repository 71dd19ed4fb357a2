import { type Embedder, normalized } from '../../../bot/planner/embeddings/embedder.ts';
import type { Routable } from '../../../bot/planner/router/router.ts';

const file = (accept?: string[]) => ({ type: 'object', format: 'file', 'x-accept': accept });

export const chart: Routable = {
  id: 'data.data_chart',
  description: 'Draws a bar, line or pie chart from a table.',
  keywords: ['plot', 'graph'],
  input: { properties: { table: file(['csv', 'xlsx']), kind: { enum: ['bar', 'line', 'pie', 'donut'] } } },
};
export const resize: Routable = {
  id: 'images.image_resize',
  description: 'Resizes photos and converts their format.',
  examples: ['make thumbnails of these'],
  input: { properties: { images: { type: 'array', items: file(['png', 'jpg']) } } },
};
export const onCall: Routable = {
  id: 'oncall.lookup',
  description: 'Looks up who is on call for a service. 查询服务的值班人员。',
  patterns: ['^who has the pager'],
};
export const catalog = [chart, resize, onCall];

const CONCEPTS = [/chart|plot|visual|图表/i, /resize|photo|thumbnail|smaller/i, /on call|responder/i];

/** Knows three concepts by their synonyms. Any other text gets a direction from its length. It records its calls. */
export function conceptEmbedder(model = 'concepts') {
  const calls: { texts: string[]; purpose: string }[] = [];
  const vectorOf = (text: string) => {
    const concepts = CONCEPTS.map((concept) =>
      concept.test(text) ? 3 : 0.1 * Math.sin(text.length + concept.source.length),
    );
    return normalized(Float32Array.of(...concepts, 1, Math.cos(text.length)));
  };
  const embed: Embedder['embed'] = async (texts, purpose) => {
    calls.push({ texts, purpose });
    return texts.map(vectorOf);
  };
  const embedded = (purpose: string) => calls.filter((call) => call.purpose === purpose).flatMap(({ texts }) => texts);
  return { model, embed, embedded };
}
