import type { Desk } from '../engine.ts';
import { sealCredentials } from '../gate/credentials.ts';
import { refusalOfPerson } from '../gate/rights.ts';
import type { RunEvent } from '../record/events.ts';
import { appendTo } from '../record/open-run.ts';
import { type AskedPrompt, openPrompts } from '../record/run.ts';
import { statusOf } from '../record/status.ts';
import { describePrompt } from '../report/answer.ts';
import { answer } from './answers.ts';
import { maySteer, ONLY_REQUESTER_OR_ADMIN, onPrompt } from './authority.ts';
import { type Decision, denied, type Hand, no, type Steered, type Steering, yes } from './decision.ts';
import { refuseOnRecord } from './refusals.ts';
import { canPlanOn, chooseForStep, confirmation, steerableSteps } from './step-choices.ts';

/** Checks that the person may, appends what they chose, and wakes the run. Of two that race, one takes effect. */
export async function steer(desk: Desk, id: string, user: string, steering: Steering): Promise<Steered> {
  const [person, policy] = await Promise.all([desk.directory.person(user), desk.policy()]);
  const refusal = refusalOfPerson(policy, person);
  const attempt = { by: user, action: steering.do, subject: 'step' in steering ? steering.step : undefined };
  if (refusal) return refuseOnRecord(desk, id, { ...attempt, reason: refusal });

  let decision: Decision = no(`There is no run ${id}.`);
  await appendTo(desk, id, (run) => {
    decision = decideOn({ desk, policy, person, run }, steering);
    return sealCredentials(desk.key, run.request.user, decision.events ?? []);
  });
  const { events: _, isDenied, ...steered } = decision;
  desk.log.info({ run: id, user, action: steering.do, ok: steered.ok }, 'Run steered');
  return isDenied ? refuseOnRecord(desk, id, { ...attempt, reason: steered.message }) : steered;
}

function decideOn(hand: Hand, steering: Steering): Decision {
  const { policy, person, run } = hand;
  switch (steering.do) {
    case 'rate':
      return yes('Thank you. That is noted.', { type: 'rated', by: person.id, helpful: steering.helpful });
    case 'approve':
    case 'decline':
      return onPrompt(hand, steering.prompt, (asked) => decideApproval(hand, asked, steering.do === 'approve'));
    case 'fill':
    case 'reply':
      return answer(hand, steering);
  }
  if (!maySteer(policy, person, run)) return denied(ONLY_REQUESTER_OR_ADMIN);
  if (steering.do === 'cancel') return cancel(hand);
  if (steering.source && run.steeredBy.includes(steering.source)) return yes('That has been taken up.');
  if (steering.do === 'resume') return resume(hand, steering);
  const choose = (): Decision => chooseForStep(hand, steering);
  return steering.prompt === undefined ? choose() : onPrompt(hand, steering.prompt, choose);
}

function decideApproval({ person }: Hand, { id, prompt }: AskedPrompt, isApproved: boolean): Decision {
  if (prompt.kind !== 'approval') return no('That is not an approval.');
  if (isApproved) return yes('Approved.', { type: 'approved', prompt: id, by: person.id });
  return yes('Declined.', {
    type: 'halted',
    kind: 'cancelled',
    message: 'The approval was declined.',
    by: person.id,
    declined: id,
  });
}

function cancel({ run, person }: Hand): Decision {
  if (run.outcome) return no(`${run.id} has already ended: ${run.outcome.status}.`);
  if (run.cancelled && openPrompts(run).length === 0) return yes(`${run.id} is already being cancelled.`);
  return yes(`Cancelling ${run.id}.`, {
    type: 'halted',
    kind: 'cancelled',
    message: 'The run was cancelled.',
    by: person.id,
  });
}

/** Confirms what waits if asked to, and plans on or retries what failed. It never retries a step whose outcome is unknown. */
function resume(hand: Hand, { confirm, source }: Extract<Steering, { do: 'resume' }>): Decision {
  const { run, person } = hand;
  const approval = openPrompts(run).find(({ prompt }) => prompt.kind === 'approval');
  if (approval && confirm) return onPrompt(hand, approval.id, (asked) => decideApproval(hand, asked, true));
  // The planner sees which steps failed, and decides whether to call them again.
  if (canPlanOn(run)) {
    return yes(
      `Resuming ${run.id}.`,
      { type: 'planning_resumed', by: person.id, source },
      ...confirmation(hand, confirm),
    );
  }

  const failed = steerableSteps(run).filter((name) => run.steps.get(name)?.phase !== 'unknown');
  // Once the work goes on, the `finally` steps start afresh by themselves.
  const work = failed.filter((name) => !run.steps.get(name)?.spec.finally);
  const stuck = work.length > 0 ? work : failed;
  const retries = stuck.map(
    (step): RunEvent => ({ type: 'step_steered', step, by: person.id, choice: 'retry', source }),
  );
  if (retries.length > 0) return yes(`Retrying ${stuck.join(', ')}.`, ...retries, ...confirmation(hand, confirm));
  const waits = openPrompts(run).map(({ prompt }) => describePrompt(prompt));
  return yes(waits.join(' ') || `${run.id} is ${statusOf(run)}, with nothing to resume.`);
}
