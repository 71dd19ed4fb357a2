import { messageOf } from '../../errors.ts';
import { effectOf } from '../registry/effect.ts';
import type { JsonSchema } from '../registry/json-schema.ts';
import type { Manifest } from '../registry/manifest.ts';
import type { Registry } from '../registry/registry.ts';
import { unknownSkill } from './catalog.ts';
import { type Callee, checkInput } from './check-input.ts';
import { checkReferences, type Scope, shapeOf, TEXT, USER } from './check-references.ts';
import { callOf, type Node } from './compile-steps.ts';
import { durationMs, intervalMs } from './duration.ts';
import { conditionOf, expressionsIn, readingOf } from './expressions.ts';
import { impossibleComparisons } from './never-holds.ts';
import type { Place, Report } from './read-file.ts';
import { ANYTHING, closedObject, couldFit, describeShape, shapeAt, unionOf } from './shapes.ts';
import type { AskSpec, CallSpec, StepSpec, Until } from './step-spec.ts';
import { TEXT_AS_CONDITION } from './syntax-fault.ts';
import type { Template } from './template.ts';

const STATUS = { ...TEXT, enum: ['completed', 'skipped', 'failed', 'unknown', 'undone'] };

/** The shape of `steps` in an expression. Members come before their group in `nodes`. */
export function shapeOfSteps(nodes: Node[], registry: Registry): JsonSchema {
  const outputs = new Map<string, JsonSchema>();
  const outputOf = ({ spec, nested }: Node): JsonSchema => {
    switch (spec.kind) {
      case 'call':
        return outputOfCall(spec, registry);
      case 'each':
        return { type: 'array', items: outputOfCall(spec.call, registry) };
      case 'group':
        return closedObject(Object.fromEntries(spec.members.map((name) => [name, outputs.get(name) ?? ANYTHING])));
      case 'ask':
        return outputOfQuestion(spec, registry);
      default:
        return nested?.template.outputShape ?? closedObject({});
    }
  };
  for (const node of nodes) outputs.set(node.spec.name, outputOf(node));
  const shapeOfStep = ({ name, kind }: StepSpec): JsonSchema =>
    closedObject({
      output: outputs.get(name) ?? ANYTHING,
      status: STATUS,
      message: TEXT,
      ...(kind === 'ask' && { by: USER }),
    });
  return closedObject(Object.fromEntries(nodes.map(({ spec }) => [spec.name, shapeOfStep(spec)])));
}

/** The skills that may answer a call: its own, then its fallback or the skill's. */
export function manifestsOf(call: CallSpec, registry: Registry): Manifest[] {
  const own = registry.resolve(call.skill)?.manifest;
  const fallback = call.fallback ? 'skill' in call.fallback && call.fallback.skill : own?.fallback;
  return [own, fallback ? registry.resolve(fallback)?.manifest : undefined].filter((it) => it !== undefined);
}

function outputOfCall(call: CallSpec, registry: Registry): JsonSchema {
  if (call.fallback && 'value' in call.fallback) return ANYTHING;
  return unionOf(manifestsOf(call, registry).map(({ output }) => output));
}

function outputOfQuestion({ schema, fallback, call }: AskSpec, registry: Registry): JsonSchema {
  const answer = closedObject({ value: schema });
  // No other form may hide that an answer is sensitive.
  if (schema.writeOnly || !(call || fallback)) return answer;
  return unionOf([answer, call ? outputOfCall(call, registry) : shapeOf(fallback?.value, {})]);
}

/** Gives the scope of the step's own expressions. */
export function checkStep(node: Node, outerScope: Scope, registry: Registry, reportAt: Report): Scope {
  const { written, spec } = node;
  const report: Report = (place, ...rest) => reportAt([...node.place, ...place], ...rest);
  const scope = spec.kind === 'each' ? scopeOfItems(spec.items, outerScope, report) : outerScope;

  if (written.if !== undefined) checkCondition(conditionOf(written.if), scope, ['if'], report);
  if (spec.kind === 'ask') checkQuestion(spec, scope, report);
  if (spec.kind === 'sleep') checkDuration(spec.duration, scope, ['sleep'], report);
  if (node.nested)
    checkInput(written.input ?? {}, { skill: asSkill(node.nested.template), scope, place: ['input'], report });

  const check = (id: string, skillPlace: Place, input: CallSpec['input'], place: Place): Manifest | undefined => {
    const skill = registry.resolve(id);
    if (skill) checkInput(input, { skill, scope, place, report });
    else report(skillPlace, () => String(unknownSkill(registry, id)));
    return skill?.manifest;
  };
  const { skill, input, fallback } = written;
  const manifest = skill === undefined ? undefined : check(skill, ['skill'], input ?? {}, ['input']);
  checkReferences(fallback?.value, scope, ['fallback', 'value'], report);
  if (fallback?.skill)
    check(fallback.skill, ['fallback', 'skill'], fallback.input ?? input ?? {}, ['fallback', 'input']);
  if (written.on_error === 'fallback' && !fallback && manifest && !manifest.fallback) {
    report(['on_error'], `${manifest.id} has no fallback of its own. Add fallback: { skill } or { value }.`);
  }
  const call = callOf(node);
  if (manifest && call?.until) checkUntil(call.until, manifest, call, scope, report);
  return scope;
}

function asSkill({ name, parameters }: Template): Callee {
  const sensitive = Object.entries(parameters.properties ?? {}).flatMap(([key, it]) => (it.writeOnly ? [key] : []));
  return { manifest: { id: name, input: parameters, sensitive, aliases: {} } };
}

function checkCondition(condition: string, scope: Scope, place: Place, report: Report): void {
  checkReferences(condition, scope, place, report);
  if (readingOf(condition) === 'text') report(place, TEXT_AS_CONDITION);
  for (const slip of impossibleComparisons(condition, scope)) report(place, slip, true);
}

function checkQuestion({ question, to, timeout }: AskSpec, scope: Scope, report: Report): void {
  checkReferences({ question, to }, scope, ['ask'], report);
  if (timeout !== undefined) checkDuration(timeout, scope, ['ask', 'timeout'], report, intervalMs);
  const shape = shapeOf(to, scope);
  if (!couldFit(shape, { anyOf: [USER, { type: 'array', items: USER }] })) {
    report(['ask', 'to'], `must name people as a rule does, but is ${describeShape(shape)}.`);
  }
}

function checkUntil(
  { condition, every }: Until,
  manifest: Manifest,
  call: CallSpec,
  scope: Scope,
  report: Report,
): void {
  checkCondition(condition, { ...scope, output: manifest.output }, ['until'], report);
  checkDuration(every, scope, ['every'], report, intervalMs);
  if (effectOf(manifest, call.input) !== 'none') {
    report(['until'], `${manifest.id} has an effect, which is never repeated. Wait with a step that only reads.`);
  }
}

function scopeOfItems(items: unknown, scope: Scope, report: Report): Scope {
  checkReferences(items, scope, ['for_each'], report);
  const list = shapeOf(items, scope);
  const isList = couldFit(list, { type: 'array' });
  if (!isList) report(['for_each'], `must be a list, or one {{ }} that gives one, but is ${describeShape(list)}.`);
  return { ...scope, item: (isList && shapeAt(list, 0)) || ANYTHING, index: { type: 'integer' } };
}

function checkDuration(duration: string, scope: Scope, place: Place, report: Report, read = durationMs): void {
  checkReferences(duration, scope, place, report);
  const shape = shapeOf(duration, scope);
  if (!couldFit(shape, { type: 'string' })) {
    report(place, `must be a duration with its unit, such as "{{ minutes }}m", but is ${describeShape(shape)}.`);
  }
  try {
    if (expressionsIn(duration).length === 0) read(duration);
  } catch (error) {
    report(place, messageOf(error));
  }
}
