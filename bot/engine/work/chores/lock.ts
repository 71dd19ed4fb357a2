import { say, type Words } from '../../../language/line.ts';
import type { Engine } from '../../engine.ts';
import type { RunEvent } from '../../record/events.ts';
import { appendTo, nudge } from '../../record/open-run.ts';
import type { Run } from '../../record/run.ts';
import { loadRun } from '../../record/run-log.ts';
import { failure } from './failure.ts';

/** In the state table under `lock`, by name: the runs that want it, of which the first holds it. */
type Queue = string[];

/** A release wakes the next in line. This is for a holder that never got to do that. */
const RECHECK_MS = 60_000;

/** Takes the template's named locks. An undo takes those of the run that it undoes, and then that run itself. */
export async function lock(engine: Engine, run: Run): Promise<RunEvent[]> {
  const { ask } = run.request;
  const lookedAtLength = run.length;
  const names = await locksOf(engine, run);
  for (const name of names) {
    if (await join(engine, name, run.id)) continue;
    return [{ type: 'held', reason: say('hold.lock', { name }), until: engine.now() + RECHECK_MS, lookedAtLength }];
  }
  const refusal = ask.kind === 'undo' ? await claimForUndo(engine, run, ask.run) : undefined;
  if (refusal === undefined) return [{ type: 'locked', name: names[0] }];
  for (const name of names) await leave(engine, name, run.id);
  return failure(refusal);
}

export async function unlock(engine: Engine, run: Run): Promise<RunEvent[]> {
  const { ask } = run.request;
  if (ask.kind === 'undo') {
    const steps = [...run.steps.values()];
    const undone = steps.filter((step) => step.phase === 'completed').map((step) => step.spec.name);
    const complete = steps.length > 0 && undone.length === steps.length;
    const partly = undone.length > 0 && (!complete || run.leftStanding !== undefined);
    await appendTo(engine, ask.run, () => [{ type: 'undo_ended', run: run.id, steps: undone, complete, partly }]);
  }
  const names = await locksOf(engine, run);
  for (const name of names) await leave(engine, name, run.id);
  return [{ type: 'unlocked', name: names[0] }];
}

async function locksOf(engine: Engine, { request: { ask }, project }: Run): Promise<string[]> {
  const { lock, moreLocks = [] } =
    (ask.kind === 'undo' ? (await loadRun(engine.journal, ask.run))?.project : project) ?? {};
  return lock === undefined ? [] : [lock, ...moreLocks];
}

/** Joins the queue, clears it of runs that have ended, and says whether this run is first. */
async function join(engine: Engine, name: string, id: string): Promise<boolean> {
  for (;;) {
    const queue = await engine.state.update<Queue>('lock', name, (runs = []) =>
      runs.includes(id) ? runs : [...runs, id],
    );
    const holder = queue?.[0] ?? id;
    if (holder === id) return true;
    const holding = await loadRun(engine.journal, holder);
    if (holding && !holding.outcome) return engine.wake(holder, holding.length).then(() => false);
    await leave(engine, name, holder);
  }
}

/** Takes a run out of the queue, and nudges the first after it that still wants the lock. */
async function leave(engine: Engine, name: string, id: string): Promise<void> {
  const queue = await engine.state.update<Queue>('lock', name, (current) => {
    const rest = current?.filter((other) => other !== id);
    return rest?.length ? rest : undefined;
  });
  const next = queue?.[0];
  if (!next) return;
  const waiter = await nudge(engine, next);
  if (!waiter || waiter.outcome) await leave(engine, name, next);
}

/** Marks the target, so that it is undone only once. Returns why it could not. */
async function claimForUndo(engine: Engine, run: Run, targetId: string): Promise<Words | undefined> {
  const rival = (await loadRun(engine.journal, targetId))?.undoing;
  const isRivalOver = rival !== undefined && (await loadRun(engine.journal, rival))?.outcome !== undefined;
  const target = await appendTo(engine, targetId, ({ outcome, undoing }) =>
    outcome && (!undoing || (undoing === rival && isRivalOver)) ? [{ type: 'undo_started', run: run.id }] : [],
  );
  if (target?.undoing === run.id) return undefined;
  return target?.undoing
    ? say('undo.underWay', { run: targetId, undoer: target.undoing })
    : say('undo.notEnded', { run: targetId });
}
