import pLimit from 'p-limit';
import { mentions } from '../../../planner/keyword-files.ts';
import type { FileRef } from '../../../skill-api/protocol.ts';
import { MAX_ATTACHMENT_BYTES } from '../../../store/files/run-files.ts';
import type { Engine } from '../../engine.ts';
import type { RunEvent } from '../../record/events.ts';
import type { RemoteFile } from '../../record/request.ts';
import { type Run, unfetchedFiles } from '../../record/run.ts';
import { noteFiles } from '../../record/threads.ts';
import { PermanentError } from '../../report/surface.ts';
import { failure } from './failure.ts';

/** Of a thread's files, which a request may not need, only the latest are fetched unless it names them. */
const MAX_OPTIONAL = 20;
const AT_ONCE = 4;

/** Copies attachments, and the files of forwards and of the thread, from Slack into the file store. */
export async function fetchFiles(engine: Engine, run: Run): Promise<RunEvent[]> {
  const files: Record<string, FileRef> = {};
  const wanted = unfetchedFiles(run);
  const attached = wanted.filter((it) => !it.isOptional).sort((a, b) => (b.size ?? 0) - (a.size ?? 0));
  // The largest is first, and alone if it is past the limit, so that it is refused before any is fetched.
  const limit = pLimit((attached[0]?.size ?? 0) > MAX_ATTACHMENT_BYTES ? 1 : AT_ONCE);
  const errors: unknown[] = [];
  const fetched = await limit.map(attached, (remote) =>
    errors.length > 0
      ? undefined
      : engine.surface.download(run.id, remote).catch((error: unknown) => void errors.push(error)),
  );
  const refusal = errors.find((error) => error instanceof PermanentError);
  if (refusal) return failure(refusal.words);
  if (errors.length > 0) throw errors[0];
  for (const [at, { remote }] of attached.entries()) files[remote] = fetched[at] as FileRef;
  const names = Object.values(files).map(({ name }) => name);
  await noteFiles(engine.state, run, names);

  const optional = wanted.filter(({ remote }) => !files[remote]);
  const missed = passedOver(run, optional);
  const faults: RunEvent[] = [];
  const fetchIfAble = async (remote: RemoteFile): Promise<void> => {
    try {
      files[remote.remote] = await engine.surface.download(run.id, remote);
    } catch (error) {
      if (!(error instanceof PermanentError)) throw error;
      missed[remote.remote] = error.message;
      faults.push({ type: 'noted', note: error.words });
    }
  };
  await pLimit(AT_ONCE).map(
    optional.filter(({ remote }) => !missed[remote]),
    fetchIfAble,
  );
  return [{ type: 'files_fetched', files, missed: Object.keys(missed).length > 0 ? missed : undefined }, ...faults];
}

/** What the model is told of each file that is not worth the wait, by its id. */
function passedOver({ request: { ask } }: Run, files: RemoteFile[]): Record<string, string> {
  let [count, bytes] = [0, 0];
  const isWorthIt = ({ name, size = 0, mimetype = '' }: RemoteFile): boolean => {
    if (ask.kind === 'text' && mentions(ask.text, { name })) return true;
    if (/^(video|audio)\//.test(mimetype) || count === MAX_OPTIONAL || bytes + size > MAX_ATTACHMENT_BYTES)
      return false;
    [count, bytes] = [count + 1, bytes + size];
    return true;
  };
  const passed = files.filter((file) => !isWorthIt(file));
  return Object.fromEntries(
    passed.map(({ remote, name }) => [remote, `${name} is fetched only if a request names it.`]),
  );
}
