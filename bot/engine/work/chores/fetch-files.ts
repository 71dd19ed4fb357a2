import type { FileRef } from '../../../skill-api/protocol.ts';
import type { Engine } from '../../engine.ts';
import type { RunEvent } from '../../record/events.ts';
import { type Run, unfetchedFiles } from '../../record/run.ts';
import { noteFiles } from '../../record/threads.ts';
import { PermanentError } from '../../report/surface.ts';
import { failure } from './failure.ts';

/** Copies attachments from Slack into the file store. */
export async function fetchFiles(engine: Engine, run: Run): Promise<RunEvent[]> {
  const files: Record<string, FileRef> = {};
  try {
    // The largest is first, so that one past the limit is refused before any is fetched.
    for (const remote of unfetchedFiles(run).sort((a, b) => (b.size ?? 0) - (a.size ?? 0))) {
      files[remote.remote] = await engine.surface.download(run.id, remote);
    }
  } catch (error) {
    if (error instanceof PermanentError) return failure(error.words);
    throw error;
  }
  await noteFiles(
    engine.state,
    run,
    Object.values(files).map(({ name }) => name),
  );
  return [{ type: 'files_fetched', files }];
}
