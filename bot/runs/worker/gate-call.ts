import { digestOf, type Provenance } from '../../gate/consent.ts';
import type { GateCall } from '../../gate/gate.ts';
import type { Input } from '../../registry/json-schema.ts';
import type { Op } from '../../skill-api/protocol.ts';
import type { CallSpec } from '../../templates/step-spec.ts';
import { answeredValues, type Run, type Step, stepNamed } from '../run.ts';

/** A step as the gate sees it. */
export function gateCallOf(run: Run, step: Step, op: Op, input: Input): GateCall {
  const spec = step.spec as CallSpec;
  const isNewAttempt = op === 'run' || op === 'undo';
  return {
    run: run.id,
    step: spec.name,
    undoes: spec.undoes?.step,
    op,
    attempt: step.attempts + (isNewAttempt ? 1 : 0),
    idempotencyKey: [run.id, spec.name, ...(step.generation > 0 ? [step.generation] : [])].join(':'),
    user: run.request.user,
    channel: run.request.channel,
    store: run.request.store,
    unasked: run.request.unasked,
    skill: spec.skill,
    input,
    output: spec.undoes && (spec.undoes.output ?? null),
    handle: step.handle,
    approvers: spec.approvers,
    provenance: provenanceOf(run, step, spec),
  };
}

function provenanceOf(run: Run, step: Step, spec: CallSpec): Provenance {
  const { ask } = run.request;
  const answered = spec.askFor ? (answeredValues(run, spec.name) ?? {}) : {};
  const modelWritten =
    spec.author === 'model' ? Object.keys(spec.input).filter((name) => !(name in answered)) : spec.modelWritten;
  const typed = [
    run.admission?.threadText,
    ask.kind === 'text' && ask.text,
    ...run.prompts.map(({ answer }) => answer?.text),
  ];
  const provenance = {
    modelWritten: modelWritten ?? [],
    requesterText: typed.filter(Boolean).join('\n'),
    confirmed: run.confirmed,
    consents: [...step.consents, ...(spec.each ? stepNamed(run, spec.each.parent).consents : [])],
  };
  if (!spec.undoes || ask.kind === 'undo') return provenance;

  // Whoever approved a step approved its rollback with it.
  const original = stepNamed(run, spec.undoes.step);
  const { consents } = provenanceOf(run, original, original.spec as CallSpec);
  const digest = digestOf(spec.input);
  return {
    ...provenance,
    confirmed: true,
    consents: [...step.consents, ...consents.filter((it) => (it.digest ?? digest) === digest)],
  };
}
