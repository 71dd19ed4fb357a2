import { isSlackUser, type Person } from '../people/directory.ts';
import type { Prompt } from '../record/events.ts';
import type { AskedPrompt, Run } from '../record/run.ts';
import { isAdmin, isAmong, type Policy } from '../rights/rights.ts';
import { denied, no, type Ruling, type Steerer } from './steering.ts';

export function maySteer(policy: Policy, person: Person, run: Run): boolean {
  return person.id === run.request.user || isAdmin(policy, person);
}

/** Why this person may not decide a prompt. A service cannot click, so admins stand in for it. */
export function refusalToDecide(policy: Policy, person: Person, run: Run, prompt: Prompt): string | undefined {
  const { user } = run.request;
  if (person.kind === 'operator') return undefined;
  if (prompt.kind === 'trouble') return maySteer(policy, person, run) ? undefined : ONLY_REQUESTER_OR_ADMIN;
  if (prompt.kind === 'approval' && prompt.party !== 'requester') {
    if (person.id === user) return 'This needs the approval of someone other than its requester.';
    return isAmong(policy, person, prompt.party) ? undefined : `Only ${prompt.party.join(' or ')} can approve this.`;
  }
  if (prompt.kind === 'question' && prompt.party) {
    return isAmong(policy, person, prompt.party) ? undefined : `Only ${prompt.party.join(' or ')} can answer this.`;
  }
  const standsIn = !isSlackUser(user) && isAdmin(policy, person);
  return person.id === user || standsIn ? undefined : 'Only the person who asked can decide this.';
}

export const ONLY_REQUESTER_OR_ADMIN = 'Only the person who asked, or an admin, can steer this run.';

export function onPrompt(
  { core, policy, person, run }: Steerer,
  id: number | undefined,
  decide: (asked: AskedPrompt) => Ruling,
): Ruling {
  const asked = run.prompts.find((candidate) => candidate.id === id);
  if (!asked) return no(`${run.id} is not waiting for that.`);
  if (asked.closed) return no(asked.closed.by ? 'That has already been decided.' : 'That is no longer open.');
  if (asked.prompt.kind !== 'trouble' && asked.prompt.expiresAt <= core.now()) return no('That has expired.');
  const refusal = refusalToDecide(policy, person, run, asked.prompt);
  return refusal ? denied(refusal) : decide(asked);
}
