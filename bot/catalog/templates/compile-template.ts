import { createHash } from 'node:crypto';
import { messageOf } from '../../errors.ts';
import type { JsonSchema } from '../registry/json-schema.ts';
import type { Registry } from '../registry/registry.ts';
import { checkReferences, mentionsIn, RUN_SHAPE, type Scope, shapeOf } from './check-references.ts';
import { checkStep, shapeOfSteps } from './check-steps.ts';
import { callOf, compileSteps, type FindTemplate, type Node } from './compile-steps.ts';
import { expressionsIn } from './expressions.ts';
import type { TemplateFile } from './file-schema.ts';
import { markTextForPeople } from './for-people.ts';
import { checkForCycle, expressionParts, inOrder, linkSteps, unknownStep } from './graph.ts';
import { markModelWritten } from './model-written.ts';
import { type Inlined, inline } from './nest.ts';
import { compileParameters } from './parameters.ts';
import type { Place, ReadFile, Report } from './read-file.ts';
import { MAX_STEPS } from './step-spec.ts';
import { syntaxFault } from './syntax-fault.ts';
import type { Template } from './template.ts';

export const RESERVED = new Set('steps run item index true false nil null empty blank and or not contains'.split(' '));

/** Undefined if the file has problems, which are then in `problems`. */
export function compileTemplate(
  { content: file, problems, report }: ReadFile,
  registry: Registry,
  find: FindTemplate,
): Template | undefined {
  if (!file) return undefined;
  const parameters = compileParameters(file.parameters, report);
  const list = compileSteps(file, find, report);
  checkCount(
    list.reduce((count, { nested }) => count + 1 + (nested?.template.steps.length ?? 0), 0),
    report,
  );
  checkNames(file, list, report);
  checkPatterns(file, report);
  checkSyntax(file, list, report);
  // What follows relies on distinct names and on expressions that parse.
  if (problems.length > 0) return undefined;

  const nodes = new Map(list.map((node) => [node.spec.name, node]));
  const scope = { ...scopeAtStart(file, parameters, report), steps: shapeOfSteps(list, registry) };
  const scopes = new Map(list.map((node) => [node, checkStep(node, scope, registry, report)]));
  checkReferences({ reply: file.reply, output: file.output }, scope, [], report);
  const show = file.show?.flatMap((name, index) => {
    if (!nodes.has(name)) report(['show', index], () => unknownStep(name, nodes));
    return withMembers(name, nodes);
  });
  linkSteps(nodes, report);
  checkForCycle(nodes, report);
  for (const node of list)
    if (node.written.optional && lacksOfStep(node, registry).length > 0) node.spec.if = '{{ false }}';
  if (problems.length > 0) return undefined;

  const { steps, variables, ...ofInner } = flatten(file, list, report);
  checkCount(steps.length, report);
  if (problems.length > 0) return undefined;
  markModelWritten(inOrder(steps), registry);

  const { template: name, description, not_for, keywords, patterns, examples, owner, lock, reply, output } = file;
  const about = { name, description, not_for, keywords, patterns, examples, owner };
  const substance = { ...about, parameters, variables, lock, steps, reply, show, output, ...ofInner };
  const digest = createHash('sha256').update(JSON.stringify(substance)).digest('hex');
  // How a text is shown is no part of the digest, on which people's schedules rest.
  for (const [node, own] of scopes) markTextForPeople(node, own, registry);
  return {
    ...JSON.parse(JSON.stringify({ ...substance, mentions: mentionsIn([reply], scope) })),
    digest,
    outputShape: shapeOf(output ?? {}, scope),
    depth: 1 + Math.max(0, ...list.map(({ nested }) => nested?.template.depth ?? 0)),
    lacks: lacksOf(nodes, registry),
  };
}

/** The template's own steps and variables, with those of the templates that it uses. */
function flatten(
  file: TemplateFile,
  nodes: Node[],
  report: Report,
): Pick<Inlined, 'steps' | 'variables'> & Partial<Inlined> {
  const inlined = new Map(nodes.flatMap((node) => (node.nested ? [[node, inline(node, node.nested, report)]] : [])));
  const inner = [...inlined.values()];
  return {
    steps: nodes.flatMap((node) => inlined.get(node)?.steps ?? [node.spec]),
    variables: Object.assign({}, file.variables, ...inner.map(({ variables }) => variables)),
    ...(inner.length > 0 && {
      defaults: Object.assign({}, ...inner.map(({ defaults }) => defaults)),
      innerLocks: inner.flatMap(({ innerLocks }) => innerLocks),
      uses: [...new Set(inner.flatMap(({ uses }) => uses))],
    }),
  };
}

function checkCount(count: number, report: Report): void {
  if (count > MAX_STEPS) report(['steps'], `There are ${count} steps, and the limit is ${MAX_STEPS}.`);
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

function checkSyntax({ variables, lock, reply, output }: TemplateFile, nodes: Node[], report: Report): void {
  const inSteps = nodes.flatMap((node) =>
    expressionParts(node).flatMap(([place, value]) => expressionsIn(value, [...node.place, ...place])),
  );
  for (const [place, text] of [...expressionsIn({ variables, lock, reply, output }), ...inSteps]) {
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

function lacksOfStep(node: Node | undefined, registry: Registry): string[] {
  return (node?.nested?.template ?? registry.resolve(node?.written.skill ?? ''))?.lacks ?? [];
}

/** A template is off when a call that it cannot do without is off, or all the calls of a group that it runs. */
function lacksOf(nodes: Map<string, Node>, registry: Registry): string[] {
  const lacks = [...nodes.values()].flatMap((node) => {
    const { spec } = node;
    const call = callOf(node);
    if (spec.if !== undefined || call?.if !== undefined || call?.onError === 'skip') return [];
    if (spec.kind !== 'group') return lacksOfStep(node, registry);
    const ofMembers = spec.members.map((name) => lacksOfStep(nodes.get(name), registry));
    return ofMembers.every((each) => each.length > 0) ? ofMembers.flat() : [];
  });
  return [...new Set(lacks)];
}
