import { callOf, type Node } from './compile-steps.ts';
import { conditionOf, expressionsIn, referencedSteps } from './expressions.ts';
import type { Place, Report } from './read-file.ts';
import type { StepSpec } from './step-spec.ts';
import { suggestion } from './suggestion.ts';

const MAX_CYCLE_SHOWN = 12;

/** The parts of a step that may hold expressions, by their place within it. */
export function expressionParts({ written }: Node): [Place, unknown][] {
  return [
    [['if'], written.if === undefined ? undefined : conditionOf(written.if)],
    [['for_each'], written.for_each],
    [['input'], written.input],
    [['fallback', 'input'], written.fallback?.input],
    [['fallback', 'value'], written.fallback?.value],
    [['sleep'], written.sleep],
    [['until'], written.until === undefined ? undefined : conditionOf(written.until)],
    [['every'], written.every],
    [['ask', 'question'], written.ask?.question],
    [['ask', 'to'], written.ask?.to],
    [['ask', 'timeout'], written.ask?.timeout],
  ];
}

/** Fills in each spec's `needs`, from what the step and its groups name or read. Expressions must parse. */
export function linkSteps(nodes: Map<string, Node>, report: Report): void {
  const own = new Map([...nodes.values()].map((node) => [node, ownNeeds(node, nodes, report)]));
  const withGroups = (node?: Node): string[] => (node ? [...withGroups(node.group), ...(own.get(node) ?? [])] : []);
  for (const node of nodes.values()) {
    const { spec } = node;
    spec.needs = [...new Set([...withGroups(node), ...(spec.kind === 'group' ? spec.members : [])])];
    const call = callOf(node);
    if (call) call.needs = spec.needs;
  }
}

function ownNeeds(node: Node, nodes: Map<string, Node>, report: Report): string[] {
  const named = [node.written.needs ?? []].flat().map((name, index): [Place, string] => [['needs', index], name]);
  const read = expressionParts(node)
    .flatMap(([place, value]) => expressionsIn(value, place))
    .flatMap(([place, text]) => referencedSteps(text).map((name): [Place, string] => [place, name]));

  for (const [place, name] of named) {
    if (!nodes.has(name)) report([...node.place, ...place], () => unknownStep(name, nodes));
  }
  // A step that is read but does not exist is reported with the other bad references.
  const isOwnOutput = ([[key], name]: [Place, string]): boolean => key === 'until' && name === node.spec.name;
  if (read.some(isOwnOutput))
    report([...node.place, 'until'], `Here the step's own result is just output, not steps.${node.spec.name}.output.`);
  const needs = [...named, ...read].filter((need) => nodes.has(need[1]) && !isOwnOutput(need));
  for (const [place, name] of needs) {
    if (node.spec.finally || !nodes.get(name)?.spec.finally) continue;
    report([...node.place, ...place], `${name} is a finally step, so it runs after ${node.spec.name}.`);
  }
  return needs.map(([, name]) => name);
}

export function unknownStep(name: string, nodes: Map<string, Node>): string {
  return `There is no step "${name}". ${suggestion(name, [...nodes.keys()])}`;
}

/** The steps, each after all that it needs. It leaves out the steps in or behind a cycle. */
export function inOrder(steps: StepSpec[]): StepSpec[] {
  const waiting = new Map(steps.map((step) => [step, step.needs.length]));
  const followers = new Map(steps.map(({ name }): [string, StepSpec[]] => [name, []]));
  for (const step of steps) for (const need of step.needs) followers.get(need)?.push(step);

  const ordered = steps.filter(({ needs }) => needs.length === 0);
  // The list grows while it is walked.
  for (const { name } of ordered) {
    for (const follower of followers.get(name) ?? []) {
      const left = (waiting.get(follower) ?? 0) - 1;
      waiting.set(follower, left);
      if (left === 0) ordered.push(follower);
    }
  }
  return ordered;
}

/** Each stuck step needs another that is stuck, so following them must come round. */
export function checkForCycle(nodes: Map<string, Node>, report: Report): void {
  const stuck = new Map(nodes);
  for (const { name } of inOrder([...nodes.values()].map(({ spec }) => spec))) stuck.delete(name);
  const visited = new Set<Node>();
  let [node] = stuck.values();
  while (node && !visited.has(node)) {
    visited.add(node);
    node = stuck.get(node.spec.needs.find((need) => stuck.has(need)) ?? '');
  }
  if (!node) return;
  const trail = [...visited];
  const names = trail.slice(trail.indexOf(node)).map(({ spec }) => spec.name);
  const shown = names.length > MAX_CYCLE_SHOWN ? [...names.slice(0, MAX_CYCLE_SHOWN), '…'] : names;
  const path = [...shown, node.spec.name].join(' → ');
  report(node.place, `These steps wait for each other in a cycle: ${path}. Remove one of the needs or references.`);
}
