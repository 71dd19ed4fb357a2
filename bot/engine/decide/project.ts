import type { Input } from '../../catalog/registry/json-schema.ts';
import { callIn } from '../../catalog/templates/catalog.ts';
import { durationMs, intervalMs } from '../../catalog/templates/duration.ts';
import { asText, evaluate, holds, references } from '../../catalog/templates/expressions.ts';
import type { Template } from '../../catalog/templates/template.ts';
import { messageOf } from '../../errors.ts';
import type { Project } from '../record/events.ts';
import type { Run } from '../record/run.ts';
import { runFacts } from './scope.ts';

/** A template with its variables and locks worked out. Throws when an expression fails. */
export function projectOf(run: Run, template: Template, parameters: Input): Project {
  const { name, digest, reply, mentions, show } = template;
  const values = { ...parameters };
  const valueOfExpression = (expression: unknown): unknown => evaluate(expression, { ...values, run: runFacts(run) });
  for (const [variable, expression] of Object.entries(template.variables))
    values[variable] = valueOfExpression(expression) ?? template.defaults?.[variable] ?? null;

  const nameOf = (lock: string): string => asText(valueOfExpression(lock)).trim().toLowerCase().slice(0, 200);
  // Every run takes its locks in the same order, so that no two wait for each other.
  const [lock, ...more] = [...new Set([template.lock ?? [], template.innerLocks ?? []].flat().map(nameOf))].sort();
  return { template: name, digest, values, lock, moreLocks: more.length > 0 ? more : undefined, reply, mentions, show };
}

/** A wait that the parameters already spoil is refused before any effect, and not when its turn comes. */
export function faultOfWaits(run: Run, { steps }: Template, values: Input): string | undefined {
  const scope = { ...values, run: runFacts(run) };
  const isKnown = (text: unknown): boolean => references(text).every(([root]) => Object.hasOwn(values, String(root)));
  for (const spec of steps) {
    const [wait, read] =
      spec.kind === 'sleep'
        ? [spec.duration, durationMs]
        : [spec.kind === 'ask' ? spec.timeout : callIn(spec)?.until?.every, intervalMs];
    if (wait === undefined || !isKnown(wait)) continue;
    try {
      const conditions = [spec.if ?? []].flat().filter(isKnown);
      const mayBeLeftOut = spec.if !== undefined && references(wait).some(([root]) => values[String(root)] === null);
      if (!mayBeLeftOut && holds(conditions, scope)) read(evaluate(wait, scope));
    } catch (error) {
      return `${spec.name}: ${messageOf(error)}`;
    }
  }
  return undefined;
}
