import type { Call } from '../../../skill-api/define-skill.ts';
import type { Server } from '../file.ts';

/** All that a server is given of ours. */
export interface Access {
  /** For a remote server. */
  headers: Record<string, string>;
  /** For a program, beside PATH and a home. */
  variables: Record<string, string>;
}

type Giver = Pick<Call, 'secret' | 'setting'> & { context: Pick<Call['context'], 'connection'> };

export async function accessOf({ url, auth, uses }: Server, call: Giver): Promise<Access> {
  const own = call.context.connection?.access_token;
  if (url) {
    if (own) return { headers: { authorization: `Bearer ${own}` }, variables: {} };
    if (!auth) return { headers: {}, variables: {} };
    const secret = (await call.secret(auth.secret)).trim();
    return { headers: auth.header ? { [auth.header]: secret } : { authorization: `Bearer ${secret}` }, variables: {} };
  }
  const secrets = await Promise.all(uses.secrets.map(async (name) => [name, await call.secret(name)]));
  const settings = uses.env.map((name) => [name, call.setting(name)]).filter(([, value]) => value !== undefined);
  return {
    headers: {},
    variables: Object.fromEntries([...settings, ...secrets, ...(own ? [['ACCESS_TOKEN', own]] : [])]),
  };
}
