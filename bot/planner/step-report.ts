import type { StepResult } from './planner.ts';
import { clip, summarize, withoutCopy } from './summary.ts';
import type { Planning } from './transcript.ts';

/** JSON keeps a skill's text inside its quotes, where it cannot pose as anything but data. */
export function reportOf({ brief, known }: Planning, step: string, result: StepResult, maxTokens: number): object {
  const { status, message, output, skill } = result;
  if (result.private) {
    const fields = Object.keys(brief.tools.get(skill)?.output?.properties ?? {});
    return { step, status, private: 'The requester sees this result. You can only pass it on by reference.', fields };
  }
  const data = { message: clip(message, maxTokens * 3), output: summarize(withoutCopy(output), maxTokens, known) };
  // A playbook comes from the team's repository, unlike every other result.
  const isGuidance = status === 'completed' && brief.tools.get(skill)?.playbook;
  return isGuidance ? { step, status, playbook: data.output } : { step, status, data };
}
