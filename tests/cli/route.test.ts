import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { route } from '../../bot/cli/routing/route.ts';
import { UsageError } from '../../bot/errors.ts';
import { scratchFolder } from '../planner/embeddings/scratch-folder.ts';
import { serve } from '../support/loopback-server.ts';

const SKILLS = JSON.stringify([
  { name: 'Math.Add', description: 'Adds numbers.' },
  { name: 'math_add', description: 'Calculates.', parameters: { properties: { base: { description: 'Logarithm' } } } },
  { name: 'weather', description: 'Gives the forecast.' },
]);
const QUERIES = '{"text": "forecast", "skills": ["Math.Add"]}\n{"text": "logarithm"}\n';
const ANSWERS = [{ candidates: ['weather', 'Math.Add'] }, { candidates: ['math_add', 'Math.Add'] }];

async function run({ skills = SKILLS, queries = QUERIES, top = 2, env = {} as NodeJS.ProcessEnv, lexical = true }) {
  const folder = await scratchFolder();
  const paths = { catalog: join(folder, 'skills.json'), queries: join(folder, 'q.jsonl') };
  await Promise.all([writeFile(paths.catalog, skills), writeFile(paths.queries, queries)]);
  const [out, err] = (['log', 'error'] as const).map((name) => vi.spyOn(console, name).mockImplementation(() => {}));
  onTestFinished(() => void vi.restoreAllMocks());
  await route({ ...paths, top, lexical }, { SKILLHAND_CACHE_DIR: folder, ...env });
  return { answers: out?.mock.calls.map(([line]) => JSON.parse(line)), notes: err?.mock.calls.flat() };
}

test('each query gets one line of names, unchanged and best first, whatever its labels say', async () => {
  expect(await run({})).toEqual({ answers: ANSWERS, notes: [] });
});

test('a byte order mark, Windows line ends and blank lines change nothing', async () => {
  const queries = `\uFEFF${QUERIES.replaceAll('\n', '\r\n\r\n')}`;
  expect((await run({ skills: `\uFEFF${SKILLS}`, queries })).answers).toEqual(ANSWERS);
});

test.each(['local', 'endpoint'])(
  'when the %s model cannot be had, routing is lexical and says so once',
  async (choice) => {
    const { url } = await serve((_, response) => response.writeHead(403).end());
    const env = { SKILLHAND_EMBEDDINGS: choice, HF_ENDPOINT: url, SKILLHAND_EMBEDDINGS_URL: url };
    const { answers, notes } = await run({ env, lexical: false });
    expect(answers).toEqual(ANSWERS);
    expect(notes?.filter((note) => /lexical.*403/.test(note))).toHaveLength(1);
  },
);

test.each([
  [{ queries: '{"text": "a"}\n\n{"text": ' }, /q\.jsonl:3: /],
  [{ queries: '{"query": "a"}' }, /q\.jsonl:1: text: /],
  [{ skills: '[{"name": "a"}]' }, /skills\.json: \[0\]\.description: /],
  [{ skills: '[{"name": "a", "description": ""}, {"name": "a", "description": ""}]' }, /two skills are named "a"/],
  [{ top: 0 }, /--top/],
])('%o is refused, naming the place', async (input, message) => {
  const error = await run(input).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
});
