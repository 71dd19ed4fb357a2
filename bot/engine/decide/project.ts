import type { Input } from '../../catalog/registry/json-schema.ts';
import { asText, evaluate } from '../../catalog/templates/expressions.ts';
import type { Template } from '../../catalog/templates/template.ts';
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
