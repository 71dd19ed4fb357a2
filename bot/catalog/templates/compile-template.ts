import { createHash } from 'node:crypto';
import { messageOf } from '../../errors.ts';
import type { JsonSchema } from '../registry/json-schema.ts';
import type { Registry } from '../registry/registry.ts';
import { checkReferences, RUN_SHAPE, type Scope, shapeOf } from './check-references.ts';
import { checkStep, shapeOfSteps } from './check-steps.ts';
import { callOf, compileSteps, type Node } from './compile-steps.ts';
import { expressionsIn } from './expressions.ts';
import type { TemplateFile } from './file-schema.ts';
import { expressionParts, inOrder, linkSteps, unknownStep } from './graph.ts';
import { markModelWritten } from './model-written.ts';
import { compileParameters } from './parameters.ts';
import type { Place, ReadFile, Report } from './read-file.ts';
import { MAX_STEPS } from './step-spec.ts';
import { syntaxFault } from './syntax-fault.ts';
import type { Template } from './template.ts';

const RESERVED = new Set('steps run item index true false nil null empty blank and or not contains'.split(' '));

/** Undefined if the file has problems, which are then in `problems`. */
export function compileTemplate(
  { content: file, problems, report }: ReadFile,
  registry: Registry,
): Template | undefined {
  if (!file) return undefined;
  const parameters = compileParameters(file.parameters, report);
  const list = compileSteps(file, report);
  if (list.length > MAX_STEPS) report(['steps'], `There are ${list.length} steps, and the limit is ${MAX_STEPS}.`);
  checkNames(file, list, report);
  checkPatterns(file, report);
  checkSyntax(file, list, report);
  // What follows relies on distinct names and on expressions that parse.
  if (problems.length > 0) return undefined;

  const nodes = new Map(list.map((node) => [node.spec.name, node]));
  const scope = { ...scopeAtStart(file, parameters, report), steps: shapeOfSteps(list, registry) };
  for (const node of list) checkStep(node, scope, registry, report);
  checkReferences(file.reply, scope, ['reply'], report);
  const show = file.show?.flatMap((name, index) => {
    if (!nodes.has(name)) report(['show', index], () => unknownStep(name, nodes));
    return withMembers(name, nodes);
  });
  linkSteps(nodes, report);
  for (const node of list)
    if (node.written.optional && lacksOfCall(node, registry).length > 0) node.spec.if = '{{ false }}';
  markModelWritten(inOrder(nodes, report), registry);
  if (problems.length > 0) return undefined;

  const { template: name, description, not_for, keywords, patterns, examples, owner, variables, lock, reply } = file;
  const steps = list.map(({ spec }) => spec);
  const about = { name, description, not_for, keywords, patterns, examples, owner };
  const json = JSON.stringify({ ...about, parameters, variables, lock, steps, reply, show });
  return {
    ...JSON.parse(json),
    digest: createHash('sha256').update(json).digest('hex'),
    lacks: lacksOf(nodes, registry),
  };
}

function checkNames(file: TemplateFile, nodes: Node[], report: Report): void {
  const values: [Place, string][] = [
    ...file.parameters.map(({ name }, index): [Place, string] => [['parameters', index, 'name'], name]),
    ...Object.keys(file.variables).map((name): [Place, string] => [['variables', name], name]),
  ];
  for (const [place, name] of values) {
    if (RESERVED.has(name)) report(place, `"${name}" is reserved in expressions. Choose another name.`);
  }
  const steps = nodes.map(({ place, spec }): [Place, string] => [[...place, 'name'], spec.name]);
  for (const [kind, names] of [
    ['a parameter or variable', values],
    ['a step', steps],
  ] as const) {
    const seen = new Set<string>();
    for (const [place, name] of names) {
      if (seen.has(name)) report(place, `There is already ${kind} named "${name}".`);
      seen.add(name);
    }
  }
}

function checkPatterns({ patterns }: TemplateFile, report: Report): void {
  for (const [index, pattern] of patterns.entries()) {
    try {
      new RegExp(pattern, 'i');
    } catch (error) {
      report(['patterns', index], `${messageOf(error)}.`);
    }
  }
}

function checkSyntax({ variables, lock, reply }: TemplateFile, nodes: Node[], report: Report): void {
  const inSteps = nodes.flatMap((node) =>
    expressionParts(node).flatMap(([place, value]) => expressionsIn(value, [...node.place, ...place])),
  );
  for (const [place, text] of [...expressionsIn({ variables, lock, reply }), ...inSteps]) {
    const fault = syntaxFault(text);
    if (fault) report(place, fault);
  }
}

/** Checks the variables and the lock, and gives all that can be read before any step has run. */
function scopeAtStart(file: TemplateFile, parameters: JsonSchema, report: Report): Scope {
  const scope: Scope = { ...parameters.properties, run: RUN_SHAPE };
  for (const [name, value] of Object.entries(file.variables)) {
    checkReferences(value, scope, ['variables', name], report);
    scope[name] = shapeOf(value, scope);
  }
  checkReferences(file.lock, scope, ['lock'], report);
  return scope;
}

function withMembers(name: string, nodes: Map<string, Node>): string[] {
  const spec = nodes.get(name)?.spec;
  return spec?.kind === 'group' ? spec.members.flatMap((member) => withMembers(member, nodes)) : [name];
}

function lacksOfCall(node: Node | undefined, registry: Registry): string[] {
  return (node && registry.resolve(callOf(node)?.skill ?? '')?.lacks) ?? [];
}

/** A template is off when a call that it cannot do without is off, or all the calls of a group that it runs. */
function lacksOf(nodes: Map<string, Node>, registry: Registry): string[] {
  const lacks = [...nodes.values()].flatMap((node) => {
    const { spec } = node;
    const call = callOf(node);
    if (spec.if !== undefined || call?.if !== undefined || call?.onError === 'skip') return [];
    if (spec.kind !== 'group') return lacksOfCall(node, registry);
    const ofMembers = spec.members.map((name) => lacksOfCall(nodes.get(name), registry));
    return ofMembers.every((each) => each.length > 0) ? ofMembers.flat() : [];
  });
  return [...new Set(lacks)];
}
