import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import { say } from '../../language/line.ts';
import type { Action, Moment } from '../decide/action.ts';
import {
  afterObjection,
  beforeGate,
  CLAIM_GRACE_MS,
  claimOf,
  withoutApproval,
  withoutConnection,
} from '../decide/decide-call.ts';
import type { Engine } from '../engine.ts';
import type { Clearance, GateCall } from '../gate/gate.ts';
import { type Refusal, refused } from '../gate/guard.ts';
import type { Result, RunEvent } from '../record/events.ts';
import { restoredSince } from '../record/restoration.ts';
import { type Run, stepNamed } from '../record/run.ts';
import { reachOf } from '../report/approvers.ts';
import { sealCredentials } from '../secrets/credentials.ts';
import type { Fits, Job } from './job.ts';
import { previewOf } from './preview.ts';

const TOO_LATE: Result = { kind: 'not_started', message: say('step.claimTooLate'), retryAfterMs: 0 };

/** Takes a step to the gate, and turns the verdict into a claim and an Invoke, or into why there is none. */
export async function callJob(
  engine: Engine,
  run: Run,
  { step: name, op }: Extract<Action, { do: 'call' }>,
  moment: Moment,
  fits: Fits,
): Promise<Job | undefined> {
  const step = stepNamed(run, name);
  const manifest = engine.catalog().registry.resolve((step.spec as CallSpec).skill)?.manifest;
  if (!fits((manifest?.timeout_ms ?? 0) + CLAIM_GRACE_MS)) return undefined;
  const call = beforeGate(run, step, op, manifest, moment);
  if ('type' in call) return { before: [call] };

  const verdict = await engine.gate.check(call);
  if (verdict.kind === 'cleared') return invokeJob(engine, run, call, verdict);
  const turnedBack = (objection: Exclude<typeof verdict, { kind: 'unapproved' | 'unconnected' }> | Refusal): Job => ({
    before: [afterObjection(run, call, manifest, objection, (input) => sealCredentials(engine.key, call.user, input))],
  });
  if (verdict.kind === 'unconnected') {
    const next = withoutConnection(run, call, verdict.connection, moment);
    if (next === 'wait') return undefined;
    return 'type' in next ? { before: [next] } : turnedBack(next);
  }
  if (verdict.kind !== 'unapproved') return turnedBack(verdict);

  const next = withoutApproval(run, name);
  if (next !== 'ask') return next === 'wait' ? undefined : { before: [next] };
  const { party } = verdict;
  const reach = await reachOf(engine, run, party);
  if ('refusal' in reach) return turnedBack(refused(403, reach.refusal));
  const calls = await previewOf(engine, run, party, step);
  const expiresAt = moment.now + moment.promptMs;
  return { before: [{ type: 'prompted', kind: 'approval', party, ...reach, calls, expiresAt }] };
}

async function invokeJob(engine: Engine, run: Run, call: GateCall, clearance: Clearance): Promise<Job> {
  const { step, skill, op } = call;
  const restoredAt = await restoredSince(engine.journal, run, engine.restoredAt);
  const claimedAt = engine.now();
  const { claim, lost } = claimOf(stepNamed(run, step), op, clearance, claimedAt, restoredAt);
  if (lost) return clearance.abandon().then(() => ({ before: [claim, lost] }));

  const invoke = async (): Promise<Result> => {
    // A worker that stalled since its claim must not act: by the end of the call, a person may have retried it.
    if (engine.now() > claimedAt + CLAIM_GRACE_MS / 2) return clearance.abandon().then(() => TOO_LATE);
    const result = await clearance.invoke(Date.now() + clearance.manifest.timeout_ms);
    const outcome =
      result.kind === 'replied' ? { code: result.reply.code, ms: result.durationMs } : { fault: result.kind };
    engine.log.info({ run: run.id, step, skill, op, ...outcome }, 'Skill called');
    return result;
  };
  return {
    before: [claim],
    run: async (): Promise<RunEvent[]> => [
      { type: 'step_returned', step, serial: claim.serial, result: await invoke() },
    ],
    abandon: clearance.abandon,
  };
}
