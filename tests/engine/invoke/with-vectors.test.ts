import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { withVectors } from '../../../bot/engine/invoke/with-vectors.ts';
import { dispatch } from '../../../bot/skill-api/dispatch.ts';
import add from '../../../skills/knowledge/add_document/skill.ts';
import search from '../../../skills/knowledge/search_knowledge/skill.ts';
import { standInEmbedder } from '../../support/embeddings.ts';

const TEXT = `${Array.from({ length: 80 }, (_, index) => `# Part ${index}\nNothing much.`).join('\n')}\n# End\nAnnual leave.`;

/** The real skills behind the wrapper. `isThrottled` says which Invokes do not start. */
function harness({ isThrottled = (_count: number) => false } = {}) {
  const path = mkdtempSync(join(tmpdir(), 'skillhand-test-'));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  const embedded: string[] = [];
  const contexts = [];
  const embed = (texts: string[]) => standInEmbedder.embed(texts).finally(() => embedded.push(...texts));
  const invoke = withVectors(
    async ({ manifest }, event) =>
      isThrottled(contexts.push(event.context))
        ? { kind: 'not_started', message: 'Throttled.' }
        : { kind: 'replied', reply: await dispatch(manifest, event, {}), durationMs: 0 },
    { ...standInEmbedder, embed },
    pino({ level: 'silent' }),
  );
  const context = {
    run_id: 'r1',
    idempotency_key: 'key',
    deadline: new Date(Date.now() + 600_000).toISOString(),
    user: { id: 'U1' },
    channel: path,
    storage: { kind: 'folder', path, writable: true },
  };
  const call = async (manifest, input, more = {}) =>
    (await invoke({ manifest }, { op: 'run', input, context, ...more })).reply;
  return { call, embedded, contexts };
}

test('long work goes back to the engine as a 202 without its texts, and goes on where it stopped', async () => {
  const { call, embedded } = harness();
  const hurried = { ...add, timeout_ms: 0 };
  let reply = await call(hurried, { title: 'Long', text: TEXT });
  expect(reply).toEqual({
    code: 202,
    message: expect.stringContaining('2 of 3'),
    data: { handle: expect.any(String), retry_after_ms: 0 },
  });
  while (reply.code === 202) reply = await call(hurried, {}, { op: 'poll', handle: reply.data.handle });
  expect(reply).toMatchObject({ code: 200, data: { passages: 81 } });
  expect(embedded).toHaveLength(81);
  expect((await call(search, { query: 'vacation' })).data.passages).toMatchObject([{ location: 'End' }]);
});

test('a poll that does not start leaves the work pending, and a cancel takes the document away', async () => {
  const { call } = harness({ isThrottled: (count) => count === 2 });
  const { code, data } = await call(add, { title: 'Long', text: TEXT });
  expect(code).toBe(202);
  await call(add, {}, { op: 'cancel', handle: data.handle });
  expect((await call(search, { query: 'leave' })).data.documents).toBe(0);
});

test('a skill that does not declare embeddings gets none', async () => {
  const { call, embedded, contexts } = harness();
  await call({ ...add, uses: { storage: 'write' } }, { text: 'Annual leave.' });
  expect(contexts.map(({ embeddings }) => embeddings)).toEqual([undefined]);
  expect(embedded).toEqual([]);
});
