import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Embedder } from '../../../bot/planner/embeddings/embedder.ts';
import { createRouter } from '../../../bot/planner/router/create-router.ts';
import type { Query, Routable } from '../../../bot/planner/router/router.ts';
import { embedCatalog } from '../../../bot/planner/router/skill-vectors.ts';
import { catalog, chart, conceptEmbedder, onCall, resize } from './catalog.ts';

async function ids(query: Query, skills: Routable[] = catalog) {
  return (await createRouter(skills).shortlist(query)).candidates.map(({ id }) => id);
}

describe('lexical routing', () => {
  test.each([
    ['chart revenue by region', chart],
    ['plotting sales', chart],
    ['donut', chart],
    ['thumbnails please', resize],
    ['ＲＥＳＩＺＥ these', resize],
    ['今天的值班人员是谁', onCall],
    ['Who has the pager for the chart and graph plotter?', onCall],
  ])('"%s" finds its skill first', async (text, skill) => {
    expect((await ids({ text }))[0]).toBe(skill.id);
  });

  test.each([
    ['chart revenue by region', true],
    ['who has the pager', true],
    ['查一下值班人员', true],
    ['hi', false],
    ["what's the weather", false],
    ['book a table for dinner tonight', false],
    ['', false],
  ])('whether a skill fits "%s" is %s', async (text, fits) => {
    expect((await createRouter(catalog).shortlist({ text })).fits).toBe(fits);
  });

  test('a skill that is not allowed is never listed, even as the best for one intent', async () => {
    const text = 'chart revenue by region and resize these photos';
    expect(await ids({ text, top: 3, allowed: (id) => id !== chart.id })).toEqual([resize.id, onCall.id]);
  });

  test('the type of an attachment decides between skills that the words do not separate', async () => {
    expect((await ids({ text: 'have a go', attachments: ['Q1.CSV'] }))[0]).toBe(chart.id);
    expect((await ids({ text: 'have a go', attachments: ['team.png'] }))[0]).toBe(resize.id);
  });

  test('the thread carries a follow-up, but neither outweighs a new topic nor makes thanks fit', async () => {
    const history = ['resize these photos'];
    expect(await ids({ text: 'again, 400 wide', history })).toEqual([resize.id]);
    expect((await ids({ text: 'plot revenue', history }))[0]).toBe(chart.id);
    expect((await createRouter(catalog).shortlist({ text: 'thanks', history })).fits).toBe(false);
  });

  test('a "not for" note counts against its own skill', async () => {
    const twins = [
      { id: 'a', description: 'Sends a message.', not_for: 'Messages to customers.' },
      { id: 'b', description: 'Sends a message.' },
    ];
    expect(await ids({ text: 'send a message' }, twins)).toEqual(['a', 'b']);
    expect(await ids({ text: 'send a message to a customer' }, twins)).toEqual(['b', 'a']);
  });

  const crowd = Array.from({ length: 20 }, (_, n) => ({
    id: `report${n}`,
    description: 'Builds a quarterly sales revenue report.',
  }));

  test('each intent keeps a candidate when one of them has many', async () => {
    const text = 'build the quarterly sales revenue report, then resize it';
    const others = Array.from({ length: 200 }, (_, n) => ({ id: `other${n}`, description: 'Nothing alike.' }));
    expect(await ids({ text, top: 3 }, [...crowd, ...others, resize])).toEqual(['report0', 'report1', resize.id]);
  });

  test('the list is longer when many skills are close, and empty when none matches', async () => {
    expect(await ids({ text: 'sales report' }, [...crowd, resize])).toHaveLength(12);
    expect(await ids({ text: 'resize' }, [...crowd, resize])).toEqual([resize.id]);
    expect(await ids({ text: 'zebra' }, [...crowd, resize])).toEqual([]);
    expect(await ids({ text: 'resize' }, [])).toEqual([]);
  });

  test('any text gives exactly `top` distinct candidates, with falling scores from 1 to 0', async () => {
    const router = createRouter(catalog, { embedder: conceptEmbedder() });
    const word = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('chart', 'resize it', 'and', '值班', '__proto__'),
    );
    const property = fc.asyncProperty(fc.array(word), fc.integer({ min: 1, max: 3 }), async (words, top) => {
      const { candidates } = await router.shortlist({ text: words.join(' '), top });
      const scores = candidates.map(({ score }) => score);
      expect(new Set(candidates.map(({ id }) => id)).size).toBe(top);
      expect(scores).toEqual(scores.filter((score) => score >= 0 && score <= 1).sort((a, b) => b - a));
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe('routing with an embedder', () => {
  test('meaning finds a skill that shares no word with the request', async () => {
    const router = createRouter(catalog, { embedder: conceptEmbedder() });
    const found = await router.shortlist({ text: '做个图表' });
    expect(found).toMatchObject({ method: 'hybrid', fits: true });
    expect(found.candidates[0]).toMatchObject({ id: chart.id, signals: { meaning: expect.any(Number) } });
    expect((await router.shortlist({ text: "what's the weather" })).fits).toBe(false);
  });

  test('the name of a parameter is part of what a skill means', async () => {
    const twins = [
      { id: 'a', description: 'Prepares a file.' },
      { id: 'b', description: 'Prepares a file.', input: { properties: { thumbnailWidth: {} } } },
    ];
    const found = await createRouter(twins, { embedder: conceptEmbedder() }).shortlist({ text: 'smaller' });
    expect(found.candidates[0]?.id).toBe('b');
  });

  test('meaning finds the only skill of a catalog, though it has everything in common with itself', async () => {
    const found = await createRouter([chart], { embedder: conceptEmbedder() }).shortlist({ text: '做个图表' });
    expect(found).toMatchObject({ fits: true, candidates: [{ id: chart.id }] });
  });

  test('skills are embedded once, however many requests arrive together', async () => {
    const embedder = conceptEmbedder();
    const router = createRouter(catalog, { embedder });
    await Promise.all(['one', 'two'].map((text) => router.shortlist({ text })));
    expect(embedder.embedded('catalog').filter((text) => text.includes(chart.description))).toHaveLength(1);
  });

  test('precomputed vectors survive JSON, and serve only unchanged text under the same model', async () => {
    const vectors = JSON.parse(JSON.stringify(await embedCatalog(catalog, conceptEmbedder())));
    const edited = [chart, resize, { ...onCall, description: 'Finds the responder.' }];
    const [same, other] = [conceptEmbedder(), conceptEmbedder('another')];
    const found = await createRouter(edited, { embedder: same, vectors }).shortlist({ text: 'visualise' });
    await createRouter(edited, { embedder: other, vectors }).shortlist({ text: 'visualise' });
    expect(found.candidates[0]?.id).toBe(chart.id);
    expect(same.embedded('catalog')).toEqual(['oncall lookup: Finds the responder.']);
    expect(other.embedded('catalog')).toHaveLength(Object.keys(vectors.vectors).length);
  });

  test.each(['catalog', 'request'])(
    'a failure on the %s is reported, routed lexically and recovered from',
    async (when) => {
      const working = conceptEmbedder();
      const errors: unknown[] = [];
      const embed: Embedder['embed'] = (texts, purpose) =>
        purpose === when && errors.length === 0 ? Promise.reject('down') : working.embed(texts, purpose);
      const router = createRouter(catalog, {
        embedder: { ...working, embed },
        onFallback: (error) => errors.push(error),
      });
      expect(await router.shortlist({ text: 'plot it' })).toEqual(
        await createRouter(catalog).shortlist({ text: 'plot it' }),
      );
      expect(errors).toEqual(['down']);
      expect((await router.shortlist({ text: 'plot it' })).method).toBe('hybrid');
    },
  );

  test('an embedder that hangs does not hold up a request', async () => {
    const router = createRouter(catalog, {
      embedder: { model: 'stuck', embed: () => new Promise(() => {}) },
      waitMs: 5,
    });
    expect(await router.shortlist({ text: 'plot it' })).toMatchObject({ method: 'lexical', fits: true });
  });
});
