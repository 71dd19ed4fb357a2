import { functionOf, type Skill } from '../../../../catalog/registry/registry.ts';
import type { CallContext } from '../../../../skill-api/protocol.ts';
import type { StateStore } from '../../../../store/state/state-store.ts';
import { versionedId } from '../../../rights/consent.ts';
import type { Gate } from '../../gate.ts';

export interface Health {
  status: 'healthy' | 'unhealthy' | 'off';
  message: string;
  /** ISO 8601. */
  checked_at: string;
}

interface Checker {
  gate: Gate;
  state: StateStore;
  now(): number;
}

/** A fault is remembered only briefly, since whoever has just mended it will ask again. */
const FRESH_MS = { healthy: 60_000, unhealthy: 5_000 };
const MAX_WAIT_MS = 20_000;

/** Names one build of one version, so that an edit starts with a clean record. */
export function buildOf(skill: Skill): string {
  return `${versionedId(skill.manifest)}#${functionOf(skill)?.source.digest.slice(0, 12) ?? ''}`;
}

/** A recent result from the state table under `health`, or else a new one. */
export async function healthOf(checker: Checker, skill: Skill, context: CallContext): Promise<Health> {
  const { state, now } = checker;
  const recent = await state.get<Health>('health', buildOf(skill));
  if (recent) return recent;
  const health = await checkHealth(checker, skill, context);
  if (health.status !== 'off') {
    await state.put('health', buildOf(skill), health, { expiresAt: now() + FRESH_MS[health.status] });
  }
  return health;
}

/** Sends a `health` op through the gate, for the requester of the call that `context` describes. */
export async function checkHealth({ gate, now }: Checker, { manifest }: Skill, context: CallContext): Promise<Health> {
  const found = (status: Health['status'], message: string): Health => ({
    status,
    message,
    checked_at: new Date(now()).toISOString(),
  });
  const verdict = await gate.check({
    run: context.run_id,
    step: context.step,
    op: 'health',
    attempt: context.attempt,
    idempotencyKey: context.idempotency_key,
    user: context.user.id,
    channel: context.channel,
    skill: versionedId(manifest),
    input: {},
    provenance: { modelWritten: [], requesterText: '', confirmed: false, consents: [] },
  });
  if (verdict.kind !== 'cleared') return found('off', 'message' in verdict ? String(verdict.message) : 'Not approved.');

  const result = await verdict.invoke(Date.now() + Math.min(manifest.timeout_ms, MAX_WAIT_MS));
  if (result.kind !== 'replied') return found('unhealthy', result.message);
  return found(result.reply.code < 300 ? 'healthy' : 'unhealthy', result.reply.message);
}
