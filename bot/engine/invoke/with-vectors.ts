import type { Logger } from 'pino';
import { z } from 'zod';
import { messageOf } from '../../errors.ts';
import { type Embedder, vectorToBytes, within } from '../../planner/embeddings/embedder.ts';
import type { CallContext } from '../../skill-api/protocol.ts';
import type { Invocation, Invoker } from './invoker.ts';

/** With the widest common vectors, these fit an Invoke's 6 MB several times over. */
const MAX_TEXTS = 64;
/** After this long the engine gets the 202, so that progress is recorded and shown, and a cancel is heard. */
const STRETCH_MS = 20_000;

const wantSchema = z.object({ handle: z.unknown(), embed: z.array(z.string().min(1)).min(1).max(MAX_TEXTS) });

/**
 * Serves skills that declare `uses.embeddings`. One that answers 202 with texts under `embed` is polled at once with
 * their vectors. So it needs no network, key or model of its own, and the texts never reach the journal.
 */
export function withVectors(invoke: Invoker, embedder: Embedder | undefined, log: Logger): Invoker {
  if (!embedder) return invoke;
  const { model } = embedder;

  /** Without `embeddings`, the skill goes on as it would in a bot that has no embedder. */
  const embeddingsOf = async (
    texts: string[],
    { run_id, deadline }: CallContext,
  ): Promise<CallContext['embeddings']> => {
    try {
      const vectors = await within((Date.parse(deadline) - Date.now()) / 2, embedder.embed(texts, 'request'));
      return { model, vectors: vectors.map((vector) => vectorToBytes(vector).toString('base64')) };
    } catch (error) {
      log.warn({ run: run_id, reason: messageOf(error) }, 'A skill went without vectors');
      return undefined;
    }
  };

  const serve: Invoker = async (skill, event) => {
    const { context } = event;
    const startedAt = performance.now();
    const elapsedMs = (): number => performance.now() - startedAt;
    const stretchMs = Math.min(STRETCH_MS, skill.manifest.timeout_ms / 4);

    let latest = await invoke(skill, { ...event, context: { ...context, embeddings: { model } } });
    for (let polls = 0; latest.kind === 'replied'; polls++) {
      const { reply } = latest;
      const want = reply.code === 202 ? wantSchema.safeParse(reply.data).data : undefined;
      if (!want) return { ...latest, durationMs: elapsedMs() };

      const data = { handle: want.handle, retry_after_ms: 0 };
      const pending: Invocation = { kind: 'replied', reply: { ...reply, data }, durationMs: elapsedMs() };
      if (polls > 0 && elapsedMs() > stretchMs) return pending;
      const embeddings = await embeddingsOf(want.embed, context);
      latest = await invoke(skill, { ...event, op: 'poll', handle: want.handle, context: { ...context, embeddings } });
      // The call as a whole did start.
      if (latest.kind === 'not_started') return pending;
    }
    return latest;
  };
  return (skill, event) => (skill.manifest.uses.embeddings ? serve : invoke)(skill, event);
}
