import { effectOf } from '../../../../catalog/registry/effect.ts';
import type { Input } from '../../../../catalog/registry/json-schema.ts';
import type { Manifest } from '../../../../catalog/registry/manifest.ts';
import type { Invocation } from '../../../invoke/invoker.ts';

/** What a call says about its skill. A refused input, a throttled start or a third party's fault says nothing. */
export type Evidence = 'success' | 'failure' | 'none';

export function evidenceOf(manifest: Manifest, input: Input, invocation: Invocation): Evidence {
  if (invocation.kind === 'not_started') return invocation.retryAfterMs === undefined ? 'failure' : 'none';
  if (invocation.kind === 'replied' && invocation.reply.code < 500) {
    return invocation.reply.code < 300 ? 'success' : 'none';
  }
  return goesAnywhere(manifest) && mayBeTheHosts(manifest, input, invocation) ? 'none' : 'failure';
}

/** Its caller chooses the host. A skill that holds a secret serves one service, and is down when that is. */
function goesAnywhere({ destinations, uses }: Manifest): boolean {
  return destinations.length > 0 && uses.network === 'internet' && uses.secrets.length === 0;
}

/** A skill that has sent a write and got no clear answer crashes on purpose, which makes the outcome unknown. */
function mayBeTheHosts(
  manifest: Manifest,
  input: Input,
  invocation: Exclude<Invocation, { kind: 'not_started' }>,
): boolean {
  if (invocation.kind === 'replied') return invocation.reply.code === 502 || invocation.reply.code === 504;
  return invocation.cause === 'timeout' || (invocation.cause === 'crash' && effectOf(manifest, input) !== 'none');
}
