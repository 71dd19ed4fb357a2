/** What is decided on either side of the gate. `work/call-job.ts` asks the gate, and makes the call. */

import { describeSchema } from '../../catalog/arguments/describe-schema.ts';
import { formFor } from '../../catalog/arguments/form-schema.ts';
import { effectOf } from '../../catalog/registry/effect.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import { wordsOf } from '../../errors.ts';
import { list, say } from '../../language/line.ts';
import type { Op } from '../../skill-api/protocol.ts';
import type { Clearance, GateCall, Verdict } from '../gate/gate.ts';
import type { Refusal } from '../gate/guard.ts';
import type { EventOf, Result, RunEvent } from '../record/events.ts';
import { answeredValues, openPrompts, openSignIn, type Run, type Step, stepNamed } from '../record/run.ts';
import type { Moment } from './action.ts';
import { gateCallOf } from './gate-call.ts';
import { inputOf } from './scope.ts';

/** A claim outlives its call by this much, so that a worker has time to record a reply that came at the last moment. */
export const CLAIM_GRACE_MS = 10_000;

const MAYBE_DONE: Result = {
  kind: 'lost',
  cause: 'worker',
  message: say('step.restored'),
};

/** The call to put to the gate, or what to record as there is none yet. */
export function beforeGate(
  run: Run,
  step: Step,
  op: Op,
  manifest: Manifest | undefined,
  moment: Moment,
): GateCall | RunEvent {
  const spec = step.spec as CallSpec;
  if (manifest && spec.askFor && !answeredValues(run, spec.name)) return askFor(spec, manifest, moment);
  try {
    return gateCallOf(run, step, op, op === 'run' ? inputOf(run, spec) : (step.input ?? spec.input));
  } catch (error) {
    const result = { kind: 'refused', code: 400, message: wordsOf(error) } as const;
    return { type: 'step_returned', step: spec.name, result, effect: manifest?.effect };
  }
}

/**
 * The write before a cleared call. `restoredAt` is given for a run from before a restore, which may have gone further
 * than its journal says. Each of its effects is `lost` once, with no call made, and so is put to a person.
 */
export function claimOf(
  step: Step,
  op: Op,
  { manifest, input, undoCall }: Pick<Clearance, 'manifest' | 'input' | 'undoCall'>,
  now: number,
  restoredAt?: number,
): { claim: EventOf<'step_claimed'>; lost?: RunEvent } {
  const effect = effectOf(manifest, input);
  const isNewWork = op === 'run' || op === 'undo';
  const isInDoubt = isNewWork && effect !== 'none' && restoredAt !== undefined && step.claim?.restoredAt !== restoredAt;
  const which = { step: step.spec.name, serial: (step.claim?.serial ?? 0) + 1 };
  return {
    claim: {
      type: 'step_claimed',
      ...which,
      op,
      input: isNewWork ? input : undefined,
      undoCall,
      effect,
      repeatable: !isInDoubt && (effect === 'none' || manifest.idempotent),
      private: manifest.private_output || undefined,
      playbook: manifest.playbook,
      deadline: now + manifest.timeout_ms + CLAIM_GRACE_MS,
      restoredAt,
    },
    lost: isInDoubt ? { type: 'step_returned', ...which, result: MAYBE_DONE } : undefined,
  };
}

/** What to record of a call that the gate turned back. `seal` hides the credentials in what was tried. */
export function afterObjection(
  run: Run,
  call: GateCall,
  manifest: Manifest | undefined,
  verdict: Exclude<Verdict, { kind: 'cleared' | 'unapproved' | 'unconnected' }>,
  seal: (input: Input) => Input,
): RunEvent {
  const returned = {
    type: 'step_returned',
    step: call.step,
    effect: manifest && effectOf(manifest, call.input),
  } as const;
  if (verdict.kind === 'busy') return { ...returned, result: { ...verdict, kind: 'not_started' } };
  if (verdict.kind === 'gone') return { ...returned, result: verdict };
  // A sensitive value is not sealed yet, so it is left out.
  const tried = Object.entries(call.input).filter(([name]) => !manifest?.sensitive.includes(name));
  const step = stepNamed(run, call.step);
  const input = step.handle === undefined ? seal(Object.fromEntries(tried)) : step.input;
  return { ...returned, result: { ...verdict, input } };
}

/** A run has one approval open at a time, and once it is cancelled nobody is asked for more. */
export function withoutApproval(run: Run, step: string): 'ask' | 'wait' | RunEvent {
  if (run.cancelled)
    return { type: 'step_closed', step, status: 'skipped', message: say('step.neverApproved'), cause: 'unapproved' };
  return openPrompts(run).some(({ prompt }) => prompt.kind === 'approval') ? 'wait' : 'ask';
}

/** Work that is under way and clean-up do not wait for a person, who may be gone. */
export function withoutConnection(
  run: Run,
  call: GateCall,
  name: string,
  { now, promptMs }: Moment,
): RunEvent | Refusal | 'wait' {
  const { step, op, user, channel, moreAccess } = call;
  const scopes = moreAccess?.scopes.join(', ');
  if (op === 'poll' || op === 'cancel' || stepNamed(run, step).isCleanup)
    return {
      kind: 'refused',
      code: 401,
      message: scopes ? say('connect.lacksScopes', { name, scopes }) : say('connect.lost', { name }),
    };
  if (openSignIn(run)) return 'wait';
  const to = { notify: [user], away: channel.startsWith('D') ? [] : [user] };
  const text = scopes ? say('connect.needsScopes', { name, scopes }) : say('connect.needed', { name });
  return {
    type: 'prompted',
    kind: 'question',
    connection: name,
    moreAccess,
    step,
    text,
    ...to,
    expiresAt: now + promptMs,
  };
}

function askFor({ name, askFor: missing = [] }: CallSpec, manifest: Manifest, { now, promptMs }: Moment): RunEvent {
  const fields = formFor(manifest.input, missing, manifest.sensitive);
  const wanted = Object.entries(fields.properties ?? {}).map(([it, field]) =>
    field.enum ? say('ask.fieldWithChoices', { name: it, accepts: describeSchema(field) }) : it,
  );
  const text = say('ask.needs', { name: manifest.display_name, fields: list('and', wanted) });
  return { type: 'prompted', kind: 'question', step: name, text, fields, expiresAt: now + promptMs };
}
