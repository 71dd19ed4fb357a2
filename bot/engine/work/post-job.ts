import { BusyError, wordsOf } from '../../errors.ts';
import { afterFailedPost, afterLimitedPost } from '../decide/decide-failure.ts';
import type { Engine } from '../engine.ts';
import type { RunEvent } from '../record/events.ts';
import { type Notice, placeAfter, placeOf } from '../record/notices.ts';
import type { Request } from '../record/request.ts';
import { type Run, takesAnswer } from '../record/run.ts';
import { ANYONE, expectReply, linkToThread } from '../record/threads.ts';
import { tellOfUnheard } from '../report/admins.ts';
import { PermanentError } from '../report/surface.ts';
import { noteWaiting } from '../report/waiting.ts';
import type { Fits, Job } from './job.ts';

const POST_MS = 10_000;
/** A file is begun only by a worker that could send it this slowly. */
const UPLOAD_BYTES_PER_MS = 1_000;

/** A post is an effect too, so it is journalled before and after. */
export function postJob(engine: Engine, run: Run, notice: Notice, fits: Fits): Job | undefined {
  const uploadMs = notice.kind === 'file' ? notice.file.size / UPLOAD_BYTES_PER_MS : 0;
  if (!fits(POST_MS + uploadMs)) return undefined;
  return { before: [{ type: 'posting', key: notice.key }], run: async () => [await post(engine, run, notice)] };
}

async function post(engine: Engine, run: Run, notice: Notice): Promise<RunEvent> {
  const { key } = notice;
  const attempts = run.deliveries.get(key)?.attempts ?? 1;
  try {
    const question = 'asked' in notice && takesAnswer(notice.asked.prompt) ? notice.asked.prompt : undefined;
    if (question && notice.kind === 'prompt') {
      await expectReply(engine.state, placeOf(run), run.id, askedIn(run, question.notify));
    }
    if (notice.kind === 'prompt' || notice.kind === 'copy') await noteWaiting(engine, run);
    const posted = await engine.surface.deliver(run, notice, attempts > 1);
    if (question && notice.kind === 'copy') {
      await expectReply(engine.state, { channel: posted.channel, thread: posted.ts }, run.id, [notice.to]);
    }
    if (notice.kind === 'receipt' && posted.ts && !isKnownToThread(run.request)) {
      await linkToThread(engine.state, placeAfter(run.request, posted), posted.ts, run.id);
    }
    return { type: 'posted', key, ...posted };
  } catch (error) {
    const message = wordsOf(error);
    if (error instanceof BusyError) {
      engine.log.info({ run: run.id, key, waitMs: error.retryAfterMs }, 'A message waits for the rate limit');
      const retryAt = afterLimitedPost(run, notice, engine.now() + error.retryAfterMs, Math.random());
      return { type: 'post_failed', key, message, retryAt, limited: true };
    }
    engine.log.warn({ run: run.id, key, attempts, reason: String(message) }, 'A message was not delivered');
    const retryAt = error instanceof PermanentError ? undefined : afterFailedPost(attempts, engine.now());
    if (retryAt === undefined && (notice.kind === 'prompt' || notice.kind === 'answer')) {
      const warn = (err: unknown): void => engine.log.error({ run: run.id, err }, 'The admins were not told');
      await tellOfUnheard(engine, run, message).catch(warn);
    }
    return { type: 'post_failed', key, message, retryAt };
  }
}

/** A request in words joins its thread's record as it arrives, and a thread's first message needs no row there. */
function isKnownToThread({ ask, thread, ts }: Request): boolean {
  return thread !== undefined && (ask.kind === 'text' || ts === thread);
}

function askedIn({ request }: Run, notify: string[] | undefined): string[] {
  return notify ? [...notify, ANYONE] : [request.user];
}
