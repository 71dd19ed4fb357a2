import { list, say } from '../../language/line.ts';
import { isNo } from '../../planner/stock-phrases.ts';
import type { Core } from '../core.ts';
import { canPlanOn, steerableSteps } from '../decide/steerable.ts';
import { inGroups, namesGroup, type Person } from '../people/directory.ts';
import type { RunEvent } from '../record/events.ts';
import { appendTo } from '../record/open-run.ts';
import { type AskedPrompt, openApproval, openPrompts, questionFor, type Run } from '../record/run.ts';
import { statusOf } from '../record/status.ts';
import { describePrompt } from '../report/answer.ts';
import { refusalOfPerson } from '../rights/rights.ts';
import { sealCredentials } from '../secrets/credentials.ts';
import { answer } from './answers.ts';
import { refuseOnRecord } from './refusals.ts';
import { denied, no, type Ruling, type Steered, type Steerer, type Steering, yes } from './steering.ts';
import { chooseForStep, confirmation } from './step-choices.ts';
import { maySteer, ONLY_REQUESTER_OR_ADMIN, onPrompt } from './who-may.ts';

/** Checks that the person may, appends what they chose, and wakes the run. Of two that race, one takes effect. */
export async function steer(core: Core, id: string, user: string, steering: Steering): Promise<Steered> {
  const [person, policy] = await Promise.all([core.directory.person(user), core.policy()]);
  const refusal = refusalOfPerson(policy, person);
  const attempt = { by: user, action: steering.do, subject: 'step' in steering ? steering.step : undefined };
  if (refusal) return refuseOnRecord(core, id, { ...attempt, reason: refusal });

  let ruling: Ruling = no(say('run.unknown', { run: id }));
  const ruleAs = (person: Person): Promise<Run | undefined> =>
    appendTo(core, id, (run) => {
      ruling = decideOn({ core, policy, person, run }, steering);
      return sealCredentials(core.key, run.request.user, ruling.events ?? []);
    });
  const run = await ruleAs(person);
  // A template may put a prompt to a group that the policy does not name.
  const parties =
    run && ruling.isDenied ? openPrompts(run).flatMap(({ prompt }) => ('party' in prompt && prompt.party) || []) : [];
  if (namesGroup(parties)) await ruleAs(await inGroups(core.directory, person, parties));
  const { events: _, isDenied, ...steered } = ruling;
  core.log.info({ run: id, user, action: steering.do, ok: steered.ok }, 'Run steered');
  return isDenied ? refuseOnRecord(core, id, { ...attempt, reason: steered.message }) : steered;
}

function decideOn(steerer: Steerer, steering: Steering): Ruling {
  const { policy, person, run } = steerer;
  switch (steering.do) {
    case 'rate':
      return yes(say('steer.rated'), { type: 'rated', by: person.id, helpful: steering.helpful });
    case 'approve':
    case 'decline':
      return onPrompt(steerer, steering.prompt, (asked) => decideApproval(steerer, asked, steering.do === 'approve'));
    case 'reply': {
      const approval = isNo(steering.text) && !questionFor(run, person.id) && openApproval(run);
      if (approval) return onPrompt(steerer, approval.id, (asked) => decideApproval(steerer, asked, false));
      return answer(steerer, steering);
    }
    case 'fill':
      return answer(steerer, steering);
  }
  if (!maySteer(policy, person, run)) return denied(ONLY_REQUESTER_OR_ADMIN);
  if (steering.do === 'cancel') return cancel(steerer);
  if (steering.source && run.steeredBy.includes(steering.source)) return yes(say('steer.takenUp'));
  if (steering.do === 'resume') return resume(steerer, steering);
  const choose = (): Ruling => chooseForStep(steerer, steering);
  return steering.prompt === undefined ? choose() : onPrompt(steerer, steering.prompt, choose);
}

function decideApproval({ person }: Steerer, { id, prompt }: AskedPrompt, isApproved: boolean): Ruling {
  if (prompt.kind !== 'approval') return no(say('steer.notAnApproval'));
  if (isApproved) return yes(say('steer.approved'), { type: 'approved', prompt: id, by: person.id });
  return yes(say('steer.declined'), {
    type: 'halted',
    kind: 'cancelled',
    message: say('halt.declined'),
    by: person.id,
    declined: id,
  });
}

function cancel({ run, person }: Steerer): Ruling {
  if (run.outcome) return no(say('steer.ended', { run: run.id, status: say(`status.${run.outcome.status}`) }));
  if (run.cancelled && openPrompts(run).length === 0) return yes(say('steer.alreadyCancelling', { run: run.id }));
  return yes(say('steer.cancelling', { run: run.id }), {
    type: 'halted',
    kind: 'cancelled',
    message: say('halt.cancelled'),
    by: person.id,
  });
}

/** Confirms what waits if asked to, and plans on or retries what failed. It never retries a step whose outcome is unknown. */
function resume(steerer: Steerer, { confirm, source }: Extract<Steering, { do: 'resume' }>): Ruling {
  const { run, person } = steerer;
  const approval = openPrompts(run).find(({ prompt }) => prompt.kind === 'approval');
  if (approval && confirm) return onPrompt(steerer, approval.id, (asked) => decideApproval(steerer, asked, true));
  // The planner sees which steps failed, and decides whether to call them again.
  if (canPlanOn(run)) {
    return yes(
      say('steer.resuming', { run: run.id }),
      { type: 'planning_resumed', by: person.id, source },
      ...confirmation(steerer, confirm),
    );
  }

  const failed = steerableSteps(run).filter((name) => run.steps.get(name)?.phase !== 'unknown');
  // Once the work goes on, the `finally` steps start afresh by themselves.
  const work = failed.filter((name) => !run.steps.get(name)?.spec.finally);
  const stuck = work.length > 0 ? work : failed;
  const retries = stuck.map(
    (step): RunEvent => ({ type: 'step_steered', step, by: person.id, choice: 'retry', source }),
  );
  if (retries.length > 0)
    return yes(say('steer.retry', { steps: stuck }), ...retries, ...confirmation(steerer, confirm));
  const waits = openPrompts(run).map(({ prompt }) => describePrompt(prompt));
  return yes(
    waits.length > 0
      ? list('sentences', waits)
      : say('steer.nothingToResume', { run: run.id, status: say(`status.${statusOf(run)}`) }),
  );
}
