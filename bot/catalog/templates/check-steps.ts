import { messageOf } from '../../errors.ts';
import type { JsonSchema } from '../registry/json-schema.ts';
import type { Manifest } from '../registry/manifest.ts';
import type { Registry } from '../registry/registry.ts';
import { unknownSkill } from './catalog.ts';
import { checkInput } from './check-input.ts';
import { checkReferences, type Scope, shapeOf, stepShape } from './check-references.ts';
import { callOf, type Node } from './compile-steps.ts';
import { durationMs } from './duration.ts';
import { conditionOf, expressionsIn, readingOf } from './expressions.ts';
import type { Place, Report } from './read-file.ts';
import { ANYTHING, closedObject, couldFit, describeShape, shapeAt, unionOf } from './shapes.ts';
import type { CallSpec } from './step-spec.ts';
import { TEXT_AS_CONDITION } from './syntax-fault.ts';

/** The shape of `steps` in an expression. Members come before their group in `nodes`. */
export function shapeOfSteps(nodes: Node[], registry: Registry): JsonSchema {
  const outputs = new Map<string, JsonSchema>();
  const outputOf = ({ spec }: Node): JsonSchema => {
    switch (spec.kind) {
      case 'call':
        return outputOfCall(spec, registry);
      case 'each':
        return { type: 'array', items: outputOfCall(spec.call, registry) };
      case 'group':
        return closedObject(Object.fromEntries(spec.members.map((name) => [name, outputs.get(name) ?? ANYTHING])));
      default:
        return closedObject(spec.kind === 'ask' ? { value: spec.schema } : {});
    }
  };
  for (const node of nodes) outputs.set(node.spec.name, outputOf(node));
  return closedObject(Object.fromEntries([...outputs].map(([name, output]) => [name, stepShape(output)])));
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

export function checkStep(node: Node, outerScope: Scope, registry: Registry, reportAt: Report): void {
  const { written, spec } = node;
  const report: Report = (place, message) => reportAt([...node.place, ...place], message);
  const scope = spec.kind === 'each' ? scopeOfItems(spec.items, outerScope, report) : outerScope;

  if (written.if !== undefined) {
    const condition = conditionOf(written.if);
    checkReferences(condition, scope, ['if'], report);
    if (readingOf(condition) === 'text') report(['if'], TEXT_AS_CONDITION);
  }
  if (spec.kind === 'ask') checkReferences(spec.question, scope, ['ask', 'question'], report);
  if (spec.kind === 'sleep') checkSleep(spec.duration, scope, report);
  const call = callOf(node);
  if (!call) return;

  const check = (id: string, skillPlace: Place, input: CallSpec['input'], place: Place): Manifest | undefined => {
    const skill = registry.resolve(id);
    if (skill) checkInput(input, { skill, scope, place, report });
    else report(skillPlace, () => unknownSkill(registry, id));
    return skill?.manifest;
  };
  const manifest = check(call.skill, ['skill'], call.input, ['input']);
  const { fallback } = call;
  if (fallback && 'value' in fallback) checkReferences(fallback.value, scope, ['fallback', 'value'], report);
  else if (fallback) check(fallback.skill, ['fallback', 'skill'], fallback.input ?? call.input, ['fallback', 'input']);
  else if (written.on_error === 'fallback' && manifest && !manifest.fallback) {
    report(['on_error'], `${manifest.id} has no fallback of its own. Add fallback: { skill } or { value }.`);
  }
}

function scopeOfItems(items: unknown, scope: Scope, report: Report): Scope {
  checkReferences(items, scope, ['for_each'], report);
  const list = shapeOf(items, scope);
  const isList = couldFit(list, { type: 'array' });
  if (!isList) report(['for_each'], `must be a list, or one {{ }} that gives one, but is ${describeShape(list)}.`);
  return { ...scope, item: (isList && shapeAt(list, 0)) || ANYTHING, index: { type: 'integer' } };
}

function checkSleep(duration: string, scope: Scope, report: Report): void {
  checkReferences(duration, scope, ['sleep'], report);
  const shape = shapeOf(duration, scope);
  if (!couldFit(shape, { type: 'string' })) {
    report(['sleep'], `must be a duration with its unit, such as "{{ minutes }}m", but is ${describeShape(shape)}.`);
  }
  try {
    if (expressionsIn(duration).length === 0) durationMs(duration);
  } catch (error) {
    report(['sleep'], messageOf(error));
  }
}
