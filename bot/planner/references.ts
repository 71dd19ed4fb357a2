import { asText } from '../catalog/templates/expressions.ts';
import type { Reference } from '../catalog/templates/step-spec.ts';
import { isRecord } from '../is-record.ts';
import type { StepResult } from './planner.ts';

/** Goes back to the model, so its message must hold nothing private. */
export class BadCall extends Error {
  override readonly name = 'BadCall';
}

/** Only a path: a model's text is never evaluated, so other braces in a message or a query stay as they are. */
const REFERENCE = /\{\{\s*steps\.(\w+)\.output((?:\.[^\s.[\]{}|]+|\[\d+\]|\["[^"]*"\]|\['[^']*'\])*)\s*\}\}/g;
const SEGMENT = /\["([^"]*)"\]|\['([^']*)'\]|([^.[\]]+)/g;

/** Replaces each `{{ steps.NAME.output.path }}`. One that is a whole value keeps its type. */
export function mapReferences(value: unknown, resolve: (reference: Reference, written: string) => unknown): unknown {
  const inner = (item: unknown): unknown => mapReferences(item, resolve);
  if (Array.isArray(value)) return value.map(inner);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item)]));
  if (typeof value !== 'string') return value;
  const [[written, step = '', path = ''] = []] = value.matchAll(REFERENCE);
  if (written === value.trim()) return resolve({ step, path }, written);
  return value.replace(REFERENCE, (text, step, path) => asText(resolve({ step, path }, text)));
}

export function describeReference({ step, path }: Reference): string {
  return `{{ steps.${step}.output${path} }}`;
}

export function keysOf(path: string): string[] {
  return [...path.matchAll(SEGMENT)].map(([, double, single, plain]) => double ?? single ?? plain ?? '');
}

export function valueAt(results: Map<string, StepResult>, step: string, path: string): unknown {
  const result = results.get(step);
  if (!result) {
    const names = [...results.keys()].slice(-20).join(', ') || 'none';
    throw new BadCall(`No step named ${step} has ended or comes earlier in this reply. Ended steps: ${names}.`);
  }
  if (result.status !== 'completed')
    throw new BadCall(`Step ${step} has no output, as its status is: ${result.status}.`);
  return partOf(result.output, { step, path }, result.private);
}

export function partOf(output: unknown, { step, path }: Reference, isPrivate: boolean): unknown {
  let value = output;
  for (const key of keysOf(path)) {
    const child = childOf(value, key);
    if (child === undefined) {
      throw new BadCall(`The output of ${step} has no "${key}" there.${isPrivate ? '' : contentsOf(value)}`);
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
