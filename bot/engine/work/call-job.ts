import { describeSchema } from '../../catalog/arguments/describe-schema.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import { messageOf } from '../../errors.ts';
import { promptMs } from '../core.ts';
import type { Action } from '../decide/action.ts';
import { gateCallOf } from '../decide/gate-call.ts';
import { inputOf } from '../decide/scope.ts';
import type { Engine } from '../engine.ts';
import type { Clearance, GateCall, Verdict } from '../gate/gate.ts';
import { refused } from '../gate/guard.ts';
import type { EventOf, Result, RunEvent } from '../record/events.ts';
import { answeredValues, openPrompts, type Run, type Step, stepNamed } from '../record/run.ts';
import { reachOf } from '../report/approvers.ts';
import { effectOf } from '../rights/consent.ts';
import { sealCredentials } from '../secrets/credentials.ts';
import { formFor } from '../steer/form.ts';
import type { Fits, Job } from './jobs.ts';
import { previewOf } from './preview.ts';

/** A claim outlives its call by this much, so that a worker has time to record a reply that came at the last moment. */
const CLAIM_GRACE_MS = 10_000;

/** Takes a step to the gate, and turns the verdict into a claim and an Invoke, or into why there is none. */
export async function callJob(
  engine: Engine,
  run: Run,
  { step: name, op }: Extract<Action, { do: 'call' }>,
  fits: Fits,
): Promise<Job | undefined> {
  const step = stepNamed(run, name);
  const spec = step.spec as CallSpec;
  const key = `call:${name}`;
  const only = (event: RunEvent | undefined): Job | undefined => event && { key, before: [event] };

  const manifest = engine.catalog().registry.resolve(spec.skill)?.manifest;
  if (!fits((manifest?.timeout_ms ?? 0) + CLAIM_GRACE_MS)) return undefined;
  if (manifest && spec.askFor && !answeredValues(run, name)) return only(askFor(engine, spec, manifest));

  let call: GateCall;
  try {
    call = gateCallOf(run, step, op, op === 'run' ? inputOf(run, spec) : (step.input ?? spec.input));
  } catch (error) {
    return only({
      ...returned(step, { kind: 'refused', code: 400, message: messageOf(error) }),
      effect: manifest?.effect,
    });
  }
  const verdict = await engine.gate.check(call);
  if (verdict.kind === 'cleared') return claimJob(engine, step, call, verdict);
  const event = await instead(engine, run, step, call, verdict);
  return only(
    event?.type === 'step_returned' && manifest ? { ...event, effect: effectOf(manifest, call.input) } : event,
  );
}

function claimJob(engine: Engine, step: Step, call: GateCall, clearance: Clearance): Job {
  const { manifest, input } = clearance;
  const effect = effectOf(manifest, input);
  const serial = (step.claim?.serial ?? 0) + 1;
  const claimedAt = engine.now();
  const claim: RunEvent = {
    type: 'step_claimed',
    step: call.step,
    op: call.op,
    serial,
    input: call.op === 'run' || call.op === 'undo' ? input : undefined,
    effect,
    repeatable: effect === 'none' || manifest.idempotent,
    private: manifest.private_output || undefined,
    deadline: claimedAt + manifest.timeout_ms + CLAIM_GRACE_MS,
  };
  const run = async (): Promise<RunEvent[]> => {
    // A worker that stalled since its claim must not act: by the end of the call, a person may have retried it.
    if (engine.now() > claimedAt + CLAIM_GRACE_MS / 2) {
      await clearance.abandon();
      const result = { kind: 'not_started', message: 'The claim was stored too late.', retryAfterMs: 0 } as const;
      return [{ type: 'step_returned', step: call.step, serial, result }];
    }
    const result = await clearance.invoke(Date.now() + manifest.timeout_ms);
    const outcome =
      result.kind === 'replied' ? { code: result.reply.code, ms: result.durationMs } : { fault: result.kind };
    engine.log.info({ run: call.run, step: call.step, skill: call.skill, op: call.op, ...outcome }, 'Skill called');
    return [{ type: 'step_returned', step: call.step, serial, result }];
  };
  return { key: `call:${call.step}`, before: [claim], run, abandon: clearance.abandon };
}

async function instead(
  engine: Engine,
  run: Run,
  step: Step,
  call: GateCall,
  verdict: Exclude<Verdict, Clearance>,
): Promise<RunEvent | undefined> {
  switch (verdict.kind) {
    case 'busy':
      return returned(step, { kind: 'not_started', message: verdict.message, retryAfterMs: verdict.retryAfterMs });
    case 'gone':
      return returned(step, verdict);
    case 'refused': {
      // The input says what was tried. A sensitive value in it is not sealed yet, so it is left out.
      const { sensitive = [] } = engine.catalog().registry.resolve(call.skill)?.manifest ?? {};
      const open = Object.entries(call.input).filter(([name]) => !sensitive.includes(name));
      const input = sealCredentials(engine.key, call.user, Object.fromEntries(open));
      return returned(step, { ...verdict, input: step.handle === undefined ? input : step.input });
    }
    case 'unapproved': {
      if (run.cancelled)
        return {
          type: 'step_closed',
          step: call.step,
          status: 'skipped',
          message: 'Never approved.',
          cause: 'unapproved',
        };
      if (openPrompts(run).some(({ prompt }) => prompt.kind === 'approval')) return undefined;
      const { party } = verdict;
      const reach = await reachOf(engine, run, party);
      if (typeof reach === 'string') return instead(engine, run, step, call, refused(403, reach));
      const calls = await previewOf(engine, run, party, step);
      return { type: 'prompted', kind: 'approval', party, ...reach, calls, expiresAt: engine.now() + promptMs(engine) };
    }
  }
}

function returned(step: Step, result: Result): EventOf<'step_returned'> {
  return { type: 'step_returned', step: step.spec.name, result };
}

function askFor(engine: Engine, { name, askFor: missing = [] }: CallSpec, manifest: Manifest): RunEvent {
  const fields = formFor(manifest.input, missing, manifest.sensitive);
  const wanted = Object.entries(fields.properties ?? {}).map(([it, field]) =>
    field.enum ? `${it} (${describeSchema(field)})` : it,
  );
  const text = `${manifest.display_name} needs ${wanted.join(' and ')}.`;
  return { type: 'prompted', kind: 'question', step: name, text, fields, expiresAt: engine.now() + promptMs(engine) };
}
