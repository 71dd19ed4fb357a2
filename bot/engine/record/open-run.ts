import { emptyHead, type Head } from '../../store/journal/chain.ts';
import type { Core } from '../core.ts';
import type { RunEvent } from './events.ts';
import type { Request } from './request.ts';
import type { Run } from './run.ts';
import { markOpen } from './run-index.ts';
import { RunLog } from './run-log.ts';
import { sealRequest } from './sealing.ts';

/**
 * Stores a request and wakes its driver. Only after this may the request be acknowledged. For a run that exists,
 * it changes nothing but wakes the run again, in case the first delivery died between the two.
 */
export async function openRun(core: Core, id: string, request: Request): Promise<void> {
  const at = core.now();
  const sealed = sealRequest(core, request);
  if (sealed.ask.kind === 'text') core.foresee?.(sealed.ask.text);
  // The mark comes first, so that a crash between the two writes cannot hide a stored run.
  await markOpen(core.state, id, { at, length: 1 });
  const isNew = await core.journal
    .append(emptyHead(id), [{ type: 'requested', at, body: sealed }])
    .catch(wakeAnyway(core, emptyHead(id)));
  core.log.info({ run: id, via: request.via, user: request.user }, isNew ? 'Request stored' : 'Request seen before');
  await core.wake(id, 1);
}

/**
 * Appends to a run from outside its worker, and wakes it. `eventsFor` is asked again whenever another writer came
 * first, so what it checked still holds when its events are stored. Returns the run, if there is one.
 */
export async function appendTo(core: Core, id: string, eventsFor: (run: Run) => RunEvent[]): Promise<Run | undefined> {
  const log = await RunLog.open(core.journal, id);
  if (!log) return undefined;
  for (let events = eventsFor(log.run); events.length > 0; events = eventsFor(log.run)) {
    if (log.run.outcome) await markOpen(core.state, id, { at: core.now(), length: log.head.length + 1 });
    if (await log.append(events, core.now()).catch(wakeAnyway(core, log.head))) {
      await core.wake(id, log.head.length);
      break;
    }
    await log.catchUp();
  }
  return log.run;
}

/** Ends a run's hold, so that it looks again at what it was waiting for. */
export function nudge(core: Core, id: string): Promise<Run | undefined> {
  return appendTo(core, id, ({ outcome }) => (outcome ? [] : [{ type: 'nudged' }]));
}

/**
 * A `catch` handler. The write may have landed, and then a second try would find nothing to append, and wake nobody.
 * This wake names the length before the write, so that it does not use up the one that a second try needs.
 */
function wakeAnyway(core: Core, { run, length }: Head): (error: unknown) => Promise<never> {
  return async (error) => {
    await core.wake(run, length);
    throw error;
  };
}
