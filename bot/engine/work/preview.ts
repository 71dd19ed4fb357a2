import pLimit from 'p-limit';
import { effectOf } from '../../catalog/registry/effect.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import type { Skill } from '../../catalog/registry/registry.ts';
import { holds, references } from '../../catalog/templates/expressions.ts';
import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import { say, type Words } from '../../language/line.ts';
import { awaitedBy } from '../../planner/blanks.ts';
import { copiesOf } from '../decide/decide-steps.ts';
import { gateCallOf } from '../decide/gate-call.ts';
import { inputOf, scopeFor } from '../decide/scope.ts';
import type { Engine } from '../engine.ts';
import type { GateCall } from '../gate/gate.ts';
import { completeInput, faultOfUndo, shownUndoCall } from '../gate/input.ts';
import { blockedSteps } from '../record/blocked.ts';
import type { Preview } from '../record/events.ts';
import { newStep } from '../record/fold-step.ts';
import { answeredValues, isOver, type Run, type Step, stepNamed } from '../record/run.ts';
import { withNames } from '../report/shown-arguments.ts';
import { isSameParty, modelDestinations, type Party, showsOwnResult } from '../rights/consent.ts';
import { type Policy, refusalOfSwitch } from '../rights/rights.ts';
import { madePlaces } from './made-places.ts';

const REMARKS_AT_ONCE = 4;

/**
 * What a party is shown for approval. The first time, that is every call still to come. Later, it is the calls
 * whose arguments have become known since. `asking` is the step that cannot go on without it.
 */
export async function previewOf(engine: Engine, run: Run, party: Party, asking: Step): Promise<Preview[]> {
  const isFirst = !run.approvedBy.some((other) => isSameParty(other, party));
  const [asker, policy] = await Promise.all([engine.gate.asker(run.request), engine.policy()]);
  const previews: Preview[] = [];

  for (const step of callsToCome(run, asking)) {
    const spec = step.spec as CallSpec;
    const skill = engine.catalog().registry.resolve(spec.skill);
    // A skill that is off will be refused. Should it be on by then, it is asked about then.
    if (!skill || isRuledOut(run, spec) || (step !== asking && isOff(policy, skill))) continue;
    const { manifest } = skill;
    const unknown = step === asking ? [] : unknownParameters(run, spec);
    const known = knownInput(run, spec, unknown);
    if (!known) continue;
    const input = omit(completeInput(manifest, known, engine.key, { run: run.id, user: run.request.user }), unknown);
    const call = gateCallOf(run, step, spec.undoes ? 'undo' : 'run', input);
    if (faultOfUndo(skill, call)) continue;

    const lacking = unknown.length === 0 && (await engine.gate.unapprovedBy(skill, call, asker));
    const preview = {
      ...describe(spec, manifest, call, unknown),
      undoCall: shownUndoCall(skill, call),
      remarks: whyAgain(step, party),
    };
    if (isPlanned(step, party, unknown))
      previews.push(asPartOfPlan(preview, spec, manifest, madePlaces(engine.catalog().registry, run, spec)));
    else if (isFirst || (lacking && isSameParty(lacking, party))) previews.push(preview);
  }
  const remarked = await pLimit(REMARKS_AT_ONCE).map(previews, (preview) => withRemarks(engine, run, preview));
  return withNames(engine.directory, run.request.channel, remarked);
}

/** A look-up that fails holds up no approval, which then says that it was not made. */
async function withRemarks(engine: Engine, run: Run, preview: Preview): Promise<Preview> {
  const found = await engine.remarksOn(run, preview).catch((err: unknown) => {
    engine.log.warn({ run: run.id, step: preview.step, err }, 'What a call concerns was not looked up');
    return [say('remark.unchecked')];
  });
  const remarks = [...(preview.remarks ?? []), ...found];
  return { ...preview, remarks: remarks.length > 0 ? remarks : undefined };
}

/** A second approval of one step would otherwise look like the first, and be pressed as readily. */
function whyAgain({ consents }: Step, party: Party): Words[] {
  const earlier = consents.findLast((it) => isSameParty(it.party, party));
  if (earlier?.isForOtherAccount) return [say('remark.newSignIn')];
  return earlier?.digest ? [say('remark.changed')] : [];
}

function isPlanned({ spec, consents }: Step, party: Party, unknown: string[]): boolean {
  return (
    unknown.length > 0 && (spec as CallSpec).blanks !== undefined && party === 'requester' && consents.length === 0
  );
}

function isOff(policy: Policy, { manifest, lacks }: Skill): boolean {
  return lacks.length > 0 || refusalOfSwitch(policy, manifest) !== undefined;
}

function describe(
  spec: CallSpec,
  manifest: Manifest,
  { input, provenance, channel }: GateCall,
  unknown: string[],
): Preview {
  const { connection } = manifest.uses;
  const isEffectKnown = !unknown.some((name) => name in (manifest.no_effect_when ?? {}));
  const effect = isEffectKnown ? effectOf(manifest, input) : manifest.effect;
  const missingResults = effect !== 'none' && provenance.missingResults?.length ? provenance.missingResults : undefined;
  return {
    step: spec.name,
    skill: spec.skill,
    op: spec.undoes ? 'undo' : 'run',
    input,
    unknown,
    chosenByModel: modelDestinations(manifest, input, provenance),
    missingResults,
    asPerson: connection ? { connection, isShown: showsOwnResult(manifest, channel) } : undefined,
    effect,
    covered: unknown.length === 0 || (!missingResults && (spec.preapproved === true || spec.finally === true)),
  };
}

/** The requester approves a plan's references as they stand. A destination that comes out of one is shown once known, unless the plan makes it. */
function asPartOfPlan(
  preview: Preview,
  { input, askFor = [] }: CallSpec,
  manifest: Manifest,
  made: Record<string, string>,
): Preview {
  const { unknown } = preview;
  const references = Object.fromEntries(Object.entries(input).filter(([name]) => unknown.includes(name)));
  const covered = !unknown.some(
    (name) => (manifest.destinations.includes(name) && !made[name]) || askFor.includes(name),
  );
  return { ...preview, references, made, covered };
}

/** A `for_each` counts as its copies if its list is known, and as one call otherwise. */
function callsToCome(run: Run, asking: Step): Step[] {
  const blocked = blockedSteps(run);
  const pending = [...run.steps.values()].filter(
    (step) =>
      step.phase === 'pending' && (step === asking || step.spec.finally || !(run.halt || blocked.has(step.spec.name))),
  );
  return pending.flatMap((step): Step[] => {
    const { spec } = step;
    if (spec.kind !== 'each') return spec.kind === 'call' ? [step] : [];
    if (!isKnown(run, spec.items)) return [{ ...step, spec: { ...spec.call, name: spec.name, finally: spec.finally } }];
    return orNothing(() => copiesOf(run, spec).map((copy) => newStep(run, copy))) ?? [];
  });
}

export function isRuledOut(run: Run, { if: condition, each }: Pick<CallSpec, 'if' | 'each'>): boolean {
  const known = [condition ?? []].flat().filter((it) => isKnown(run, it, each));
  return known.length > 0 && orNothing(() => holds(known, scopeFor(run, known, each))) === false;
}

function unknownParameters(run: Run, spec: CallSpec): string[] {
  const isUnknown = (name: string): boolean =>
    spec.author === 'template'
      ? !isKnown(run, spec.input[name], spec.each)
      : awaitedBy(spec.blanks ?? [], name).some((step) => !isOver(stepNamed(run, step)));
  const unknown = Object.keys(spec.input).filter(isUnknown);
  return [...unknown, ...(answeredValues(run, spec.name) ? [] : (spec.askFor ?? []))];
}

/** Whether the expressions will give the same when their step's turn comes as they do now. */
export function isKnown(run: Run, expressions: unknown, each?: CallSpec['each']): boolean {
  return references(expressions).every(([root, name]) => {
    if (root === 'steps') return isOver(stepNamed(run, String(name)));
    return root === 'item' || root === 'index' ? each !== undefined : !(root === 'run' && name === 'ok');
  });
}

function knownInput(run: Run, spec: CallSpec, unknown: string[]): Input | undefined {
  return orNothing(() => inputOf(run, { ...spec, input: omit(spec.input, unknown) }));
}

/** A step whose expression fails will fail when its turn comes. It is not shown, and so not approved. */
function orNothing<Value>(evaluate: () => Value): Value | undefined {
  try {
    return evaluate();
  } catch {
    return undefined;
  }
}

function omit(input: Input, names: string[]): Input {
  return Object.fromEntries(Object.entries(input).filter(([name]) => !names.includes(name)));
}
