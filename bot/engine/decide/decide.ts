import { say } from '../../language/line.ts';
import type { Halt } from '../record/events.ts';
import { dueAtOf, nextNotices } from '../record/notices.ts';
import { followsItsTemplate, hasOpenPrompt, openPrompts, type Run, type Step, unfetchedFiles } from '../record/run.ts';
import { keepsFollowersWaiting } from '../record/status.ts';
import { type Action, type Chore, laneOf, type Moment, record } from './action.ts';
import { lacksAuthority, unreportedCleanup } from './cleanup.ts';
import { isBusy, movesOfSteps } from './decide-steps.ts';
import { endingOf } from './ending.ts';
import { PATIENCE } from './failure-policy.ts';
import { undoSteps } from './undo.ts';

const MAX_EVENTS = 20_000;

/** What to do next. Pure: the same run and moment always give the same actions. */
export function decide(run: Run, moment: Moment): Action[] {
  const due = nextNotices(run).filter((notice) => dueAtOf(run, notice) <= moment.now);
  const posts = due.map((notice): Action => ({ do: 'post', notice }));
  return [...movesOf(run, moment), ...posts].filter((action) => !moment.busy.has(laneOf(action)));
}

function movesOf(run: Run, moment: Moment): Action[] {
  if (run.followers.length > 0 && !keepsFollowersWaiting(run)) return [chore('nudge_followers')];
  if (run.outcome) return [];
  const halt = reasonToHalt(run, moment.now);
  if (halt) return [record({ type: 'halted', ...halt })];
  if (run.hold && run.hold.until > moment.now) return [];

  const preparation = run.halt ? undefined : prepare(run);
  if (preparation) return preparation;
  if (lacksAuthority(run)) return [chore('keep_authority')];

  const steps = [...run.steps.values()];
  const work = steps.filter((step) => !step.isCleanup || (!run.halt && followsItsTemplate(run, step)));
  const moves = movesOfSteps(run, work, moment);
  if (moves.length > 0) return moves;
  if (work.some((step) => isBusy(run, step))) return isCleanupHeldUp(run) ? [chore('tell_admins')] : [];

  const isPlanning = run.request.ask.kind === 'text' && !run.wanted && !run.rounds.at(-1)?.final;
  if (isPlanning && !run.halt) return planOn(run, work);
  return windDown(run, steps, moment);
}

/** The next time at which `decide` may have something new to say. Undefined if only a person can move the run. */
export function nextDueAt(run: Run, now: number): number | undefined {
  const times = [...nextNotices(run).map((notice) => dueAtOf(run, notice)), ...(run.outcome ? [] : timersOf(run))];
  const ahead = times.filter((time): time is number => time !== undefined && time > now);
  return ahead.length > 0 ? Math.min(...ahead) : undefined;
}

function timersOf(run: Run): (number | undefined)[] {
  return [
    run.hold?.until,
    ...openPrompts(run).map(({ prompt }) => (prompt.kind === 'trouble' ? undefined : prompt.expiresAt)),
    ...[...run.steps.values()].map((step) => (step.phase === 'calling' ? step.claim?.deadline : step.dueAt)),
  ];
}

/** A step of a plan whose earlier step has failed fails too, and the planner may then try both again. */
function planOn(run: Run, work: Step[]): Action[] {
  const message = say('step.stranded');
  const stranded = work.filter(({ phase }) => phase === 'pending');
  if (stranded.length === 0) return hasOpenPrompt(run, undefined) ? [] : [chore('plan')];
  return stranded.map(({ spec }) =>
    record({ type: 'step_closed', step: spec.name, status: 'failed', message, cause: 'failure' }),
  );
}

function chore(name: Chore): Action {
  return { do: 'chore', chore: name };
}

function reasonToHalt(run: Run, now: number): Halt | undefined {
  if (run.request.unasked && openPrompts(run).length > 0) {
    return { kind: 'cancelled', message: say('halt.unasked') };
  }
  const expired = openPrompts(run).find(
    ({ prompt }) => prompt.kind !== 'trouble' && !('timeout' in prompt && prompt.timeout) && prompt.expiresAt <= now,
  );
  if (expired) return { kind: 'cancelled', message: say('halt.expired', { kind: expired.prompt.kind }) };
  if (run.length > MAX_EVENTS && !run.cancelled) {
    return { kind: 'cancelled', message: say('halt.tooLong', { most: MAX_EVENTS }) };
  }
  if (run.faults >= PATIENCE.chore.times && !run.halt)
    return { kind: 'failed', message: say('halt.gaveUp', { reason: run.hold?.reason ?? '' }) };
  return undefined;
}

/** What must happen before any step moves. Undefined once the run is ready. */
function prepare(run: Run): Action[] | undefined {
  const { ask } = run.request;
  if (!run.admission) return [chore('admit')];
  if (unfetchedFiles(run).length > 0) return [chore('fetch')];
  if (lacksLock(run) && !isDone(run)) return [chore('lock')];

  const hasStarted = run.wanted ? run.project !== undefined : ask.kind === 'text' || run.steps.size > 0;
  if (hasStarted) return undefined;
  return hasOpenPrompt(run, undefined) ? [] : [chore('start')];
}

function lacksLock({ request, project, lock }: Run): boolean {
  return (request.ask.kind === 'undo' || project?.lock !== undefined) && lock !== 'held';
}

function isDone(run: Run): boolean {
  return run.steps.size > 0 && ![...run.steps.values()].some((step) => isBusy(run, step));
}

/** The admins get one notice at the end, unless a step waits for a person, who may be gone. */
function isCleanupHeldUp(run: Run): boolean {
  const waits = ({ isCleanup, phase }: Step): boolean => isCleanup && (phase === 'paused' || phase === 'unknown');
  return [...run.steps.values()].some(waits) && unreportedCleanup(run).some(waits);
}

/** After the work: the rollback, then the `finally` steps, then the lock, then the end. */
function windDown(run: Run, steps: Step[], moment: Moment): Action[] {
  const undos = steps.filter((step) => step.isCleanup && !step.spec.finally);
  const rollback = run.halt?.kind === 'rollback' && undos.length === 0 ? undoSteps(run, 'rollback') : [];
  if (rollback.length > 0) return [record({ type: 'steps_added', steps: rollback })];

  if (isCleanupHeldUp(run)) return [chore('tell_admins')];

  // A run that never got its lock has touched nothing, and must not clean up under the run that holds it.
  const mayCleanUp = !lacksLock(run) || run.lock === 'released';
  for (const stage of mayCleanUp ? [undos, steps.filter((step) => step.spec.finally)] : []) {
    if (!stage.some((step) => isBusy(run, step))) continue;
    return lacksLock(run) ? [chore('lock')] : movesOfSteps(run, stage, moment);
  }
  if (unreportedCleanup(run).length > 0) return [chore('tell_admins')];
  if (run.lock === 'held') return [chore('unlock')];
  // A chore that is under way may yet take a lock, which the run must give back before it ends.
  return moment.busy.has('chore') ? [] : [record({ type: 'ended', status: endingOf(run) })];
}
