import { setTimeout as sleep } from 'node:timers/promises';
import type { FileRef } from '../../../skill-api/protocol.ts';
import type { Engine } from '../../engine.ts';
import { refusalOfRate } from '../../governance/budgets/rate-limit.ts';
import type { RunEvent } from '../../record/events.ts';
import { type Run, unfetchedFiles } from '../../record/run.ts';
import { loadRun } from '../../record/run-log.ts';
import { statusOf } from '../../record/status.ts';
import { earlierRuns, noteFiles } from '../../record/threads.ts';
import { PermanentError } from '../../report/outbox.ts';
import { isAdmin, refusalOfPerson, SKILLHAND_ITSELF } from '../../rights/rights.ts';
import { refusalOfNamed } from './refused-by-name.ts';

/** How long a follow-up waits for the request before it, so that it can build on the result. */
const TURN_WAIT_MS = 60_000;
const TURN_LOOK_MS = 200;

export function failure(message: string): RunEvent[] {
  return [{ type: 'halted', kind: 'failed', message }];
}

/** Finds out who is asking, turns away those who may not or who ask too often, and notes what came before in the thread. */
export async function admit(engine: Engine, run: Run): Promise<RunEvent[]> {
  const { user, ts, ask } = run.request;
  const person = await engine.directory.person(user);
  const policy = await engine.policy();
  const isAdministration = ask.kind === 'skill' && ask.skill.startsWith('admin.') && isAdmin(policy, person);
  const isUnasked = user === SKILLHAND_ITSELF || run.request.via === 'schedule';
  const isCounted = person.kind !== 'operator' && !isUnasked && !isAdministration;
  const refusal = refusalOfPerson(policy, person) ?? (isCounted && (await refusalOfRate(engine, user)));
  if (refusal) return failure(refusal);
  const denial = await refusalOfNamed(engine, policy, run.request);
  if (denial) return failure(denial);

  const ids = ts && ask.kind === 'text' ? await earlierRuns(engine.state, run.request, ts, ask.text) : [];
  await awaitTurn(engine, ids.at(-1));
  const earlier = (await Promise.all(ids.map((id) => loadRun(engine.journal, id)))).flatMap((it) =>
    it?.admission ? [it] : [],
  );
  const ownTexts = earlier.flatMap(({ request }) =>
    request.user === user && request.ask.kind === 'text' ? [request.ask.text] : [],
  );
  return [{ type: 'admitted', person, history: earlier.map(({ id }) => id), threadText: ownTexts.join('\n') }];
}

async function awaitTurn(engine: Engine, previous: string | undefined): Promise<void> {
  for (let waitedMs = 0; previous && waitedMs < TURN_WAIT_MS; waitedMs += TURN_LOOK_MS) {
    const run = await loadRun(engine.journal, previous);
    if (!run || run.project || statusOf(run) !== 'running') return;
    await sleep(TURN_LOOK_MS);
  }
}

/** Copies attachments from Slack into the file store. */
export async function fetchFiles(engine: Engine, run: Run): Promise<RunEvent[]> {
  const files: Record<string, FileRef> = {};
  try {
    // The largest is first, so that one past the limit is refused before any is fetched.
    for (const remote of unfetchedFiles(run).sort((a, b) => (b.size ?? 0) - (a.size ?? 0))) {
      files[remote.remote] = await engine.surface.download(run.id, remote);
    }
  } catch (error) {
    if (error instanceof PermanentError) return failure(error.message);
    throw error;
  }
  await noteFiles(
    engine.state,
    run,
    Object.values(files).map(({ name }) => name),
  );
  return [{ type: 'files_fetched', files }];
}
