import type { Call } from '../../../skill-api/define-skill.ts';
import { hostAndPort } from '../../../skill-api/http/address-guard.ts';
import type { HttpResponse } from '../../../skill-api/http/exchange.ts';
import { sendGuarded } from '../../../skill-api/http/guarded-http.ts';
import { redactor } from '../../../skill-api/redact.ts';
import type { HttpFields, RequestFields } from '../fields.ts';
import { bindRequest, type Credential } from './bind-request.ts';
import { bindUpload } from './bind-upload.ts';
import type { Scope } from './scope.ts';

export interface Sent {
  response: HttpResponse;
  /** Hides the credential, which some servers quote back. */
  hide<Value>(value: Value): Value;
}

type Auth = NonNullable<HttpFields['auth']>;

/** The author chose the server, so it may be a private one. No other is contacted, wherever it redirects. */
export async function send(
  request: RequestFields & { auth?: Auth; writes: boolean; files: string[] },
  scope: Scope,
  call: Call,
): Promise<Sent> {
  const { auth, writes } = request;
  const upload = await bindUpload(request, request.files, scope, call);
  const secret = auth ? (await call.secret(auth.secret)).trim() : '';
  const bound = bindRequest(request, scope, auth ? credentialOf(auth, secret) : {}, upload);
  const outgoing = { ...bound, writes, staysOnOrigin: true, signal: call.signal };
  const response = await sendGuarded(outgoing, [hostAndPort(bound.url)]);
  return { response, hide: redactor([secret, base64(secret)]) };
}

function credentialOf(auth: Auth, secret: string): Credential {
  if (auth.type === 'query') return { query: { [auth.name]: secret } };
  if (auth.type === 'header') return { headers: { [auth.name]: (auth.prefix ?? '') + secret } };
  return { headers: { authorization: auth.type === 'bearer' ? `Bearer ${secret}` : `Basic ${base64(secret)}` } };
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
