import type { Call } from '../../../skill-api/define-skill.ts';
import { hostAndPort } from '../../../skill-api/http/address-guard.ts';
import type { HttpResponse } from '../../../skill-api/http/exchange.ts';
import { sendGuarded } from '../../../skill-api/http/guarded-http.ts';
import { redactor } from '../../../skill-api/redact.ts';
import type { Auth, RequestFields } from '../fields.ts';
import { bindRequest, type Credential, type Page } from './bind-request.ts';
import { bindUpload } from './bind-upload.ts';
import type { Scope } from './scope.ts';

export interface Sent {
  response: HttpResponse;
  /** Hides the credential, which some servers quote back. */
  hide<Value>(value: Value): Value;
}

export interface Outgoing extends RequestFields {
  auths: Auth[];
  writes: boolean;
  /** The names of the parameters that are files. */
  files: string[];
  page?: Page;
}

/** The author chose the server, so it may be a private one. No other is contacted, wherever it redirects. */
export async function send(request: Outgoing, scope: Scope, call: Call): Promise<Sent> {
  const upload = await bindUpload(request, request.files, scope, call);
  const credential: Credential = { headers: {}, query: {} };
  const secrets: string[] = [];
  const { connection } = call.context;
  if (connection) credential.headers.authorization = `Bearer ${connection.access_token}`;
  for (const auth of request.auths) {
    const secret = (await call.secret(auth.secret)).trim();
    authenticate(credential, auth, secret);
    secrets.push(secret, base64(secret));
  }
  const bound = bindRequest(request, scope, credential, upload);
  const outgoing = { ...bound, writes: request.writes, staysOnOrigin: true, signal: call.signal };
  const response = await sendGuarded(outgoing, [hostAndPort(bound.url)]);
  return { response, hide: redactor(secrets) };
}

function authenticate({ headers, query }: Credential, auth: Auth, secret: string): void {
  if (auth.type === 'query') query[auth.name] = secret;
  else if (auth.type === 'header') headers[auth.name] = withPrefix(auth.prefix ?? '', secret);
  else headers.authorization = auth.type === 'bearer' ? `Bearer ${secret}` : `Basic ${base64(secret)}`;
}

/** People often store the header's whole value, as the API's manual shows it. */
function withPrefix(prefix: string, secret: string): string {
  return /[ =]$/.test(prefix) && secret.startsWith(prefix) ? secret : prefix + secret;
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}
