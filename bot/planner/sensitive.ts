import { parameterNamed } from '../catalog/arguments/repair.ts';
import type { Input } from '../catalog/registry/json-schema.ts';
import type { Brief, StepResult, Tool } from './planner.ts';
import { derivedSteps } from './transcript.ts';

/** Whether a name, as typed or as the model wrote it, stands for one of the tool's sensitive parameters. */
export function isSensitive(tool: Tool, name: string): boolean {
  return Boolean(tool.sensitive?.length && tool.sensitive.includes(parameterNamed(tool, name) ?? name));
}

export function withoutSensitive(tool: Tool, input: Input): Input {
  return Object.fromEntries(Object.entries(input).filter(([name]) => !isSensitive(tool, name)));
}

/** The sensitive parameters that a call needs, or that someone tried to give in the open. */
export function sensitiveToAsk(tool: Tool, raw: Input): string[] {
  const given = Object.keys(raw).flatMap((name) => (raw[name] === null ? [] : [parameterNamed(tool, name)]));
  return (tool.sensitive ?? []).filter((name) => given.includes(name) || tool.input.required?.includes(name));
}

/** Marks as private each result that may repeat a private one. In an earlier request, that is any that followed it. */
export function withPrivacySpread(brief: Brief): Brief {
  const hide = (result: StepResult, hidden: boolean): StepResult => (hidden ? { ...result, private: true } : result);
  const derived = derivedSteps(brief.rounds);
  const results = Object.entries(brief.results).map(([step, result]) => [step, hide(result, derived.has(step))]);
  const history = brief.history.map((turn) => {
    const first = turn.results.findIndex((result) => result.private);
    return { ...turn, results: turn.results.map((result, index) => hide(result, first >= 0 && index > first)) };
  });
  return { ...brief, history, results: Object.fromEntries(results) };
}
