import { isRecord } from '../catalog/registry/json-schema.ts';
import type { StepResult } from './planner.ts';

/** Goes back to the model, so its message must hold nothing private. */
export class BadCall extends Error {
  override readonly name = 'BadCall';
}

/** Only a path: a model's text is never evaluated, so braces in a message or a query stay as they are. */
const REFERENCE = /^\s*\{\{\s*steps\.(\w+)\.output((?:\.[^\s.[\]{}|]+|\[\d+\]|\["[^"]*"\]|\['[^']*'\])*)\s*\}\}\s*$/;
const SEGMENT = /\["([^"]*)"\]|\['([^']*)'\]|([^.[\]]+)/g;

/** Replaces each whole-value `{{ steps.NAME.output.path }}`, and adds the steps that it reads to `read`. */
export function resolveReferences(value: unknown, results: Map<string, StepResult>, read: Set<string>): unknown {
  const resolve = (item: unknown): unknown => resolveReferences(item, results, read);
  if (Array.isArray(value)) return value.map(resolve);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item)]));
  const [, step, path = ''] = (typeof value === 'string' && REFERENCE.exec(value)) || [];
  if (step === undefined) return value;
  read.add(step);
  return valueAt(results, step, path);
}

export function valueAt(results: Map<string, StepResult>, step: string, path: string): unknown {
  const result = results.get(step);
  if (!result) {
    const names = [...results.keys()].slice(-20).join(', ') || 'none';
    throw new BadCall(`No step named ${step} has ended. Wait for a result before you use it. Ended steps: ${names}.`);
  }
  if (result.status !== 'completed') throw new BadCall(`Step ${step} has no output: it ${result.status}.`);

  let value = result.output;
  for (const [, doubleQuoted, singleQuoted, plain] of path.matchAll(SEGMENT)) {
    const key = doubleQuoted ?? singleQuoted ?? plain ?? '';
    const child = childOf(value, key);
    if (child === undefined) {
      throw new BadCall(`The output of ${step} has no "${key}" there.${result.private ? '' : contentsOf(value)}`);
    }
    value = child;
  }
  return value;
}

function childOf(value: unknown, key: string): unknown {
  if (Array.isArray(value)) return /^\d+$/.test(key) ? value[Number(key)] : undefined;
  return isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

function contentsOf(value: unknown): string {
  if (Array.isArray(value)) return ` It is a list of ${value.length}, counted from 0.`;
  return isRecord(value) ? ` Its keys are ${JSON.stringify(Object.keys(value).slice(0, 20)).slice(0, 400)}.` : '';
}
