import { list, say, type Words } from '../../language/line.ts';
import { isSlackUser, type Person } from '../people/directory.ts';
import type { Prompt } from '../record/events.ts';
import type { AskedPrompt, Run } from '../record/run.ts';
import { isAdmin, isAmong, type Policy } from '../rights/rights.ts';
import { denied, no, type Ruling, type Steerer } from './steering.ts';

/** Who may cancel, retry, skip, settle or undo a run. */
export function maySteer(policy: Policy, person: Person, run: Run): boolean {
  return person.id === run.request.user || isAdmin(policy, person);
}

/** Why this person may not decide a prompt. A service cannot click, so admins stand in for it. */
export function refusalToDecide(policy: Policy, person: Person, run: Run, prompt: Prompt): Words | undefined {
  const { user } = run.request;
  if (person.kind === 'operator') return undefined;
  if (prompt.kind === 'trouble') return maySteer(policy, person, run) ? undefined : ONLY_REQUESTER_OR_ADMIN;
  if (prompt.kind === 'approval' && prompt.party !== 'requester') {
    if (person.id === user) return say('steer.notOwnApproval');
    return isAmong(policy, person, prompt.party)
      ? undefined
      : say('steer.onlyApprovers', { approvers: list('or', prompt.party) });
  }
  if (prompt.kind === 'question' && prompt.party) {
    return isAmong(policy, person, prompt.party) ? undefined : say('steer.onlyAsked');
  }
  const standsIn = !isSlackUser(user) && isAdmin(policy, person);
  return person.id === user || standsIn ? undefined : say('steer.onlyRequester');
}

export const ONLY_REQUESTER_OR_ADMIN = say('steer.onlyRequesterOrAdmin');

export function onPrompt(
  { core, policy, person, run }: Steerer,
  id: number | undefined,
  decide: (asked: AskedPrompt) => Ruling,
): Ruling {
  const asked = run.prompts.find((candidate) => candidate.id === id);
  if (!asked) return no(say('steer.notWaiting', { run: run.id }));
  if (asked.closed) return no(asked.closed.by ? say('steer.decided') : say('steer.closed'));
  if (asked.prompt.kind !== 'trouble' && asked.prompt.expiresAt <= core.now()) return no(say('steer.expired'));
  const refusal = refusalToDecide(policy, person, run, asked.prompt);
  return refusal ? denied(refusal) : decide(asked);
}
