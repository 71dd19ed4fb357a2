/** What a template would do, read off a run that is folded in memory. Nothing is stored, called or sent. */
import { validate } from '../../catalog/arguments/validate.ts';
import { effectOf } from '../../catalog/registry/effect.ts';
import { type Input, withDefaults } from '../../catalog/registry/json-schema.ts';
import type { Effect, Manifest } from '../../catalog/registry/manifest.ts';
import { asText, referencedSteps } from '../../catalog/templates/expressions.ts';
import { isHidden, type Outline, outlineOf } from '../../catalog/templates/outline.ts';
import type { CallSpec, StepSpec } from '../../catalog/templates/step-spec.ts';
import type { Template } from '../../catalog/templates/template.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { list, say, type Words } from '../../language/line.ts';
import { mapFiles } from '../../store/files/run-files.ts';
import type { Core } from '../core.ts';
import { copiesOf } from '../decide/decide-steps.ts';
import { faultOfWaits, projectOf } from '../decide/project.ts';
import { evaluateIn } from '../decide/scope.ts';
import { completeInput } from '../gate/input.ts';
import type { RunEvent } from '../record/events.ts';
import { apply, fold } from '../record/fold.ts';
import type { Attachment } from '../record/request.ts';
import { type Run, withAttachments } from '../record/run.ts';
import { visibleSteps } from '../record/status.ts';
import { refusalOfTemplate } from '../rights/offered.ts';
import { type Asker, approversOf, type Policy, refusalOfSkill } from '../rights/rights.ts';
import { holdsSealed, withoutSealed } from '../secrets/sealed.ts';
import { isKnown, isRuledOut } from './preview.ts';

export interface DryRun {
  template: string;
  /** Why it would not start. */
  refusal?: Words;
  locks: string[];
  steps: DryStep[];
}

export interface DryStep extends Outline {
  name: string;
  runs: 'yes' | 'no' | 'maybe';
  /** What is not known yet stands as it is written. */
  input: Input;
  unknown: string[];
  effect?: Effect;
  /** Why the gate would turn it back. */
  refusal?: Words;
  /** The requester has the right only as a step of this template. */
  lent?: boolean;
  /** One of each list. Those in `maybe_approvers` hang on an argument that is not known yet. */
  approvers?: string[][];
  maybe_approvers?: string[][];
}

interface Trial {
  policy: Policy;
  asker: Asker;
  template: Template;
  values: Input;
  attachments: Attachment[];
}

export function dryRunOf(core: Core, trial: Trial): DryRun {
  const { policy, asker, template } = trial;
  const run = imagined(core, trial);
  const steps = visibleSteps(run).flatMap(({ spec }) => {
    const specs =
      spec.kind === 'each' && isKnown(run, spec.items) && !isRuledOut(run, spec) ? copiesOf(run, spec) : [spec];
    return specs.map((it) => dryStep(core, trial, run, it));
  });
  const off = template.lacks.length > 0 ? say('dry.off', { lacks: template.lacks }) : undefined;
  const { lock = [], moreLocks = [] } = run.project ?? {};
  const refusal =
    off ??
    faultOfWaits(run, template, run.project?.values ?? {}) ??
    refusalOfTemplate(core.catalog(), policy, asker, template);
  return { template: template.name, refusal, locks: [lock, moreLocks].flat(), steps };
}

function imagined(core: Core, { asker: { person, channel }, template, values, attachments }: Trial): Run {
  const at = core.now();
  const ask = { kind: 'template', template: template.name, input: values } as const;
  const run = fold(`r${'0'.repeat(16)}`, [
    { event: { type: 'requested', via: 'command', user: person.id, channel: channel.id, ask, attachments: [] }, at },
  ]);
  const add = (event: RunEvent): void => apply(run, { event, at });
  add({ type: 'admitted', person, history: [], threadText: '' });
  const files = attachments.map(({ file: { name }, parameter }) => ({
    file: { id: name, name, size: 0, sha256: '' },
    parameter,
  }));
  const parameters = withDefaults(template.parameters, withAttachments(run, template.parameters, values, files));
  try {
    add({ type: 'project_started', ...projectOf(run, template, parameters) });
  } catch (error) {
    throw new UsageError(say('start.badVariables', { template: template.name, reason: messageOf(error) }));
  }
  add({ type: 'steps_added', steps: template.steps });
  return run;
}

function dryStep(core: Core, trial: Trial, run: Run, spec: StepSpec): DryStep {
  const call = spec.kind === 'each' ? spec.call : spec.kind === 'call' ? spec : undefined;
  const each = spec.kind === 'call' ? spec.each : undefined;
  const written = Object.entries(call?.input ?? partsOf(spec)).filter(([, value]) => value !== undefined);
  const unknown = written.flatMap(([name, value]) => (isKnown(run, value, each) ? [] : [name]));
  const isSure = spec.kind !== 'each' && isKnown(run, spec.if, each);
  const step: DryStep = {
    name: spec.name,
    ...outlineOf(spec, (name) => run.steps.get(name)?.spec),
    runs: isRuledOut(run, spec) ? 'no' : isSure ? 'yes' : 'maybe',
    input: {},
    unknown,
  };
  if (step.runs === 'no') return step;
  try {
    const known = Object.fromEntries(
      written.flatMap(([name, it]) => (unknown.includes(name) ? [] : [[name, evaluateIn(run, it, each)]])),
    );
    const verdict = call ? judged(core, trial, call, known, unknown) : { input: known };
    const later = Object.fromEntries(
      written.flatMap(([name, it]) => (unknown.includes(name) ? [[name, asGiven(run, it)]] : [])),
    );
    const input = withoutSealed(mapFiles({ ...verdict.input, ...later }, ({ name }) => name)) as Input;
    return { ...step, ...verdict, input };
  } catch (error) {
    return { ...step, refusal: messageOf(error) };
  }
}

/** An inner template's parameter is shown as what the outer one gives it. */
function asGiven(run: Run, written: unknown): unknown {
  const [name] = referencedSteps(written);
  const spec = run.steps.get(name ?? '')?.spec;
  const isHandedOn = spec?.kind === 'value' && written === `{{ steps['${name}'].output }}` && isHidden(spec);
  return isHandedOn ? asGiven(run, spec.value) : written;
}

function partsOf(spec: StepSpec): Input {
  if (spec.kind === 'ask') return { question: spec.question, to: spec.to, timeout: spec.timeout };
  return spec.kind === 'sleep' ? { for: spec.duration } : {};
}

/** The gate's own rules, as far as the arguments are known. */
function judged(core: Core, trial: Trial, call: CallSpec, known: Input, unknown: string[]): Partial<DryStep> {
  const { manifest, lacks = [] } = core.catalog().registry.resolve(call.skill) ?? {};
  if (!manifest) return { input: known };
  const { policy } = trial;
  const asker = { ...trial.asker, templates: [trial.template.name, ...(call.templates ?? [])] };
  const whole = completeInput(manifest, known, core.key, { run: '', user: asker.person.id });
  const input = Object.fromEntries(Object.entries(whole).filter(([name]) => !unknown.includes(name)));
  const effect = unknown.some((name) => name in (manifest.no_effect_when ?? {}))
    ? manifest.effect
    : effectOf(manifest, input);

  // Were each unknown argument just what a rule names, that rule would hold.
  const rules = policy.rules.map((rule) => ({ ...rule, args: rule.args && without(rule.args, unknown) }));
  const sure = approversOf(policy, asker, manifest, input);
  const maybe = approversOf({ ...policy, rules }, asker, manifest, input).filter((names) => !sure.includes(names));
  const own = effect === 'none' ? [] : [...(call.approvers ? [call.approvers] : []), ...(call.outerApprovers ?? [])];
  const refusalAs = (who: Asker): Words | undefined =>
    refusalOfSkill(policy, who, manifest, unknown.length > 0 ? undefined : input);
  const refusal =
    lacks.length > 0 ? say('dry.off', { lacks }) : (refusalAs(asker) ?? faultsOf(manifest, input, unknown));
  return {
    skill: `${manifest.id}@${manifest.version}`,
    input,
    effect,
    refusal,
    lent: !refusal && refusalAs(trial.asker) !== undefined,
    approvers: [...new Map([...own, ...sure].map((names) => [asText(names), names])).values()],
    maybe_approvers: maybe,
  };
}

function faultsOf(manifest: Manifest, input: Input, unknown: string[]): Words | undefined {
  const isOpen = (name: string): boolean => !unknown.includes(name) && !holdsSealed(input[name]);
  const faults = validate(manifest.input, input).filter(({ field }) => isOpen(field.replace(/\..*/, '')));
  return faults.length > 0
    ? list(
        'sentences',
        faults.map(({ message }) => message),
      )
    : undefined;
}

function without<Value>(map: Record<string, Value>, names: string[]): Record<string, Value> {
  return Object.fromEntries(Object.entries(map).filter(([name]) => !names.includes(name)));
}
