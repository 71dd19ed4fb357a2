import { type Canary, rolloutOf, stableOf } from '../../../../catalog/registry/rollout.ts';
import type { StateStore } from '../../../../store/state/state-store.ts';
import type { Core } from '../../../core.ts';
import type { Controls } from '../../../governance/controls.ts';
import { openOwnRun } from '../../../record/own-run.ts';
import { FREE_PERMIT, type Guard } from '../../guard.ts';
import { evidenceOf } from '../breakers/blame.ts';
import { faultOfCanary, type Trial } from './judge-canary.ts';

const TRIAL = 'trial';
const KEPT = { calls: 100, ms: 30 * 86_400_000 };
const UNTRIED: Trial = { stable: [], canary: [] };

export async function trialOf(state: StateStore, canary: Canary): Promise<Trial> {
  return (await state.get<Trial>(TRIAL, canary.run)) ?? UNTRIED;
}

/** While a skill has a canary, notes each call to either version, and rolls the canary back once it is worse. */
export function canaryGuard(core: Core, controls: Controls): Guard {
  async function condemn(id: string, canary: Canary, fault: string): Promise<void> {
    // The run comes first: once it is stored, the rollback happens and is told whatever becomes of this worker.
    const input = { skill: id, version: canary.version, reason: fault };
    await openOwnRun(core, ['rollback', canary.run], canary.by, 'admin.rollback', input);
    await controls.change(({ rollouts }) => {
      const rollout = rollouts[id];
      if (rollout?.canary?.run !== canary.run) return {};
      return { rollouts: { ...rollouts, [id]: { ...rollout, canary: { ...rollout.canary, fault } } } };
    });
  }

  return async ({ manifest }, call) => {
    const rollout = rolloutOf((await controls.read()).rollouts, core.catalog().registry, manifest.id);
    const { canary } = rollout;
    const arm = manifest.version === canary?.version ? 'canary' : manifest.version === stableOf(rollout) && 'stable';
    if (!canary || canary.fault || !arm || (call.op !== 'run' && call.op !== 'poll')) return FREE_PERMIT;

    return {
      kind: 'permit',
      async release(invocation) {
        const evidence = invocation ? evidenceOf(manifest, call.input, invocation) : 'none';
        const isPending = invocation?.kind === 'replied' && invocation.reply.code === 202;
        if (evidence === 'none' || isPending) return;
        const sample =
          evidence === 'success' && invocation?.kind === 'replied' ? Math.round(invocation.durationMs) : null;
        const add = (trial = UNTRIED): Trial => ({ ...trial, [arm]: [...trial[arm], sample].slice(-KEPT.calls) });
        const trial = await core.state.update(TRIAL, canary.run, add, { expiresAt: core.now() + KEPT.ms });
        const fault = trial && faultOfCanary(trial);
        if (fault) await condemn(manifest.id, canary, fault);
      },
    };
  };
}
