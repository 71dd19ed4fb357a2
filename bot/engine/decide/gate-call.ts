import type { Input } from '../../catalog/registry/json-schema.ts';
import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import type { Op } from '../../skill-api/protocol.ts';
import type { GateCall } from '../gate/gate.ts';
import { answeredValues, isConfirmed, type Run, type Step, stepNamed } from '../record/run.ts';
import type { Provenance } from '../rights/consent.ts';
import { answersFor } from './mid-call.ts';
import { missingResults } from './missing-results.ts';
import { piecesIn } from './scope.ts';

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
    answers: answersFor(run, spec.name),
    approvers: [...(spec.approvers ? [spec.approvers] : []), ...(spec.outerApprovers ?? [])],
    templates: spec.templates,
    pieces: op === 'run' && spec.forPeople ? piecesFor(run, spec, input) : undefined,
    authority: spec.finally ? run.authority : undefined,
    isRollback: step.isCleanup && spec.undoes !== undefined,
    isScheduled: run.request.via === 'schedule',
    provenance: provenanceOf(run, step, spec),
    moreAccess: step.moreAccess,
  };
}

function piecesFor(
  run: Run,
  { forPeople = [], input: written, each, mentions }: CallSpec,
  input: Input,
): GateCall['pieces'] {
  const entries = forPeople.flatMap((name) => {
    const text = written[name];
    return typeof text === 'string' && name in input ? [[name, piecesIn(run, text, mentions, each)]] : [];
  });
  return Object.fromEntries(entries);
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
  return {
    modelWritten: modelWritten ?? [],
    requesterText: typed.filter(Boolean).join('\n'),
    confirmed: step.repeat ? step.repeat.isConfirmed : isConfirmed(run),
    missingResults: missingResults(run, spec),
    consents: [...step.consents, ...(spec.each && !step.repeat ? stepNamed(run, spec.each.parent).consents : [])],
  };
}
