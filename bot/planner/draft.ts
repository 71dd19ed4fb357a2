import { unacceptedFiles } from '../catalog/arguments/accepted-files.ts';
import { parameterNamed, type Repair, repairArguments } from '../catalog/arguments/repair.ts';
import { type Problem, validate } from '../catalog/arguments/validate.ts';
import type { Input } from '../catalog/registry/json-schema.ts';
import type { Blank, Reference } from '../catalog/templates/step-spec.ts';
import { list, say, type Words } from '../language/line.ts';
import type { Brief, Nomination, Tool } from './planner.ts';
import { sensitiveToAsk, withoutSensitive } from './sensitive.ts';

/** A call on its way to becoming a nomination. */
export interface Draft {
  tool: Tool;
  input: Input;
  needs: string[];
  repairs: Repair[];
  /** Sensitive parameters, which only a form may fill. */
  secrets: string[];
  problems: Problem[];
  blanks?: Blank[];
  references?: Reference[];
}

/**
 * Repairs and checks arguments. `withFiles` puts files in their places, and may report problems of its own. A value
 * that `isPending` is left to the gate, which checks it once it is known.
 */
export function draftCall(
  brief: Brief,
  tool: Tool,
  raw: Input,
  withFiles: (input: Input, problems: Problem[]) => Input,
  isPending: (value: unknown) => boolean = () => false,
): Draft {
  const repaired = repairArguments(tool, withoutSensitive(tool, raw), brief);
  const problems: Problem[] = repaired.unknown.map((field) => ({
    field,
    message: unknownName(tool, field),
    missing: false,
  }));
  const input = withFiles(withoutSensitive(tool, repaired.input), problems);
  problems.push(...unacceptedFiles(tool.input, input));
  const pending = Object.keys(input).filter((name) => isPending(input[name]));
  const explained = new Set([...problems.map(parameterOf), ...pending, ...(tool.sensitive ?? [])]);
  return {
    tool,
    input,
    needs: [],
    repairs: repaired.repairs.filter(({ parameter, from }) => !tool.sensitive?.includes(parameter) && !isPending(from)),
    secrets: sensitiveToAsk(tool, raw),
    problems: [...problems, ...validate(tool.input, input).filter((problem) => !explained.has(parameterOf(problem)))],
  };
}

/** Undefined when a problem lies outside the parameters, so that no form could solve it. */
export function nominate(draft: Draft, step: string): Nomination | undefined {
  const { tool, references, needs, repairs, secrets, problems } = draft;
  const unsettled = problems.map(parameterOf);
  if (!unsettled.every((name) => Object.hasOwn(tool.input.properties ?? {}, name))) return undefined;
  const input = Object.fromEntries(Object.entries(draft.input).filter(([name]) => !unsettled.includes(name)));
  const blanks = draft.blanks?.filter(({ at }) => String(at[0]) in input);
  return {
    step,
    tool: tool.id,
    input,
    blanks,
    references,
    needs,
    askFor: [...new Set([...unsettled, ...secrets])],
    repairs,
  };
}

export function explain(problems: Problem[]): Words {
  return list(
    'sentences',
    problems.slice(0, 8).map(({ message }) => message),
  );
}

function parameterOf({ field }: Pick<Problem, 'field'>): string {
  return field.split('.')[0] ?? '';
}

function unknownName(tool: Tool, name: string): Words {
  const meant = parameterNamed(tool, name);
  if (meant) return say('invalid.twice', { meant, name });
  if (name.includes('.')) return say('invalid.noField', { name });
  const names = Object.keys(tool.input.properties ?? {}).filter((own) => !tool.sensitive?.includes(own));
  return say('invalid.noParameter', { name, known: names.length > 0 ? names : say('form.none') });
}
