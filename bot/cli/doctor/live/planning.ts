import type { RunView } from '../../../engine/report/view.ts';
import { type CheckResult, failed, ok } from '../examination.ts';
import { SECOND_TURN_FIX, TOOLS_FIX, withFix } from '../models.ts';

/** Reads a run in which the model was told to call one skill. A skill that fails by itself is not held against it. */
export function judgePlanning({ id, status, reply, rounds, steps }: RunView, hasSkillFailed: boolean): CheckResult {
  const called = rounds.findIndex(({ by, nominations }) => by === 'model' && nominations.length > 0);
  const fault = rounds.find(({ modelFault }) => modelFault)?.modelFault;
  if (fault && called < 0) return failed(`The bot could not use the model, because ${withFix(fault)}`);
  if (fault)
    return failed(`The model called a skill, and failed its second turn, because ${fault}. ${SECOND_TURN_FIX}`);
  if (rounds.length === 0) return failed(`The request was not planned: ${reply} ${seeRun(id)}`);
  if (called < 0)
    return failed(`The model made no valid call of the skill that it was told to. ${TOOLS_FIX} ${seeRun(id)}`);

  const hasAnswered = rounds.at(-1)?.answer !== undefined;
  const broken = Object.values(steps).find((it) => it.status !== 'completed');
  if (hasAnswered && (hasSkillFailed || (status === 'completed' && !broken)))
    return ok("Given the bot's own prompt and tools, the model called a skill and answered from its result.");
  const cause = broken?.message || reply;
  return failed(
    `The model called a skill, and the request did not succeed: ${cause} Try a stronger SKILLHAND_MODEL. ${seeRun(id)}`,
  );
}

export function seeRun(id: string): string {
  return `See \`skillhand project status ${id}\`.`;
}
