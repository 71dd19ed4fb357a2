import express, { type Response, Router } from 'express';
import { ApiError } from './api-error.ts';
import type { Fault, Faults } from './faults.ts';
import { channelMethods } from './methods/channels.ts';
import { chatMethods } from './methods/chat.ts';
import { conversationMethods } from './methods/conversations.ts';
import { fileMethods } from './methods/files.ts';
import { type Args, isTrue, JSON_ARGUMENTS, type Methods } from './methods/method.ts';
import { presenceMethods } from './methods/presence.ts';
import { userMethods } from './methods/users.ts';
import { viewMethods } from './methods/views.ts';
import { RateLimits } from './rate-limits.ts';
import type { Site } from './site.ts';
import { socketUrl } from './socket-mode.ts';
import type { Json } from './wire.ts';

const LOGGED_CALLS = 5000;

export interface ApiCall {
  /** A Web API method, or `response_url`. */
  method: string;
  args: Json;
  /** Slack's error code, or `http_503` and the like. */
  error?: string;
  details?: string[];
  /** The failure came from `failNext` or `failRandomly`, not from a fault in the call. */
  injected?: boolean;
}

const METHODS: Methods = {
  ...channelMethods,
  ...chatMethods,
  ...presenceMethods,
  ...conversationMethods,
  ...fileMethods,
  ...userMethods,
  ...viewMethods,
  'apps.connections.open': { tier: 1, run: (site) => ({ url: socketUrl(site) }) },
};

export function logCall({ workspace, tally }: Site, calls: ApiCall[], call: ApiCall): void {
  const { calls: before = 0, limited = 0 } = tally[call.method] ?? {};
  tally[call.method] = { calls: before + 1, limited: limited + Number(call.error === 'ratelimited' && !call.injected) };
  if (calls.push(call) > LOGGED_CALLS) calls.shift();
  workspace.changed();
}

export function webApi(site: Site, faults: Faults, calls: ApiCall[]): Router {
  const router = Router();
  const limits = new RateLimits(site.settings);
  const bodies = [express.urlencoded({ limit: '4mb' }), express.json({ limit: '4mb' })];

  router.use('/api', (_, __, next) =>
    site.settings.latencyMs > 0 ? setTimeout(next, site.settings.latencyMs) : next(),
  );
  router.all('/api/:method', bodies, (request: express.Request<{ method: string }>, response: Response) => {
    const { method } = request.params;
    const { token: tokenArgument, ...args } = readArguments({ ...request.query, ...request.body });
    const token = request.get('authorization')?.replace(/^Bearer /, '') ?? tokenArgument;
    const tier = METHODS[method]?.tier;
    const retryAfter = tier && limits.take(method, tier, args.channel);
    if (retryAfter) return logCall(site, calls, { method, args, error: sendFault(response, { retryAfter }) });
    const fault = faults.take(method);
    if (fault) {
      if (fault.afterEffect) answer(site, method, token, args);
      logCall(site, calls, { method, args, error: sendFault(response, fault), injected: true });
      return;
    }
    const { body, refusal } = answer(site, method, token, args);
    response.set('x-oauth-scopes', [...site.settings.scopes].join(',')).json(body);
    logCall(site, calls, { method, args, error: refusal?.code, details: refusal?.details });
  });

  return router;
}

function answer(site: Site, name: string, token: unknown, args: Args): { body: Json; refusal?: ApiError } {
  const { appToken, botToken, scopes } = site.settings;
  const method = Object.hasOwn(METHODS, name) ? METHODS[name] : undefined;
  const scope = method?.scope && scopeFor(site, method.scope, args);
  try {
    if (!method) throw new ApiError('unknown_method');
    if (!token) throw new ApiError('not_authed');
    if (token !== appToken && token !== botToken) throw new ApiError('invalid_auth');
    const needsAppToken = name === 'apps.connections.open';
    if (token !== (needsAppToken ? appToken : botToken)) throw new ApiError('not_allowed_token_type');
    if (scope && !scopes.has(scope)) throw new ApiError('missing_scope');
    return { body: { ok: true, ...method.run(site, args) } };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const needed = error.code === 'missing_scope' ? scope : undefined;
    const messages = error.details.map((detail) => `[ERROR] ${detail}`);
    return { body: { ok: false, error: error.code, needed, response_metadata: { messages } }, refusal: error };
  }
}

/** A method names its scope for a public channel. Other kinds of conversation have their own. */
function scopeFor({ workspace }: Site, scope: string, args: Args): string {
  const [, right] = scope.split('channels:');
  if (!right) return scope;
  const kind = isTrue(args.is_private) ? 'private' : workspace.channels.find(({ id }) => id === args.channel)?.kind;
  if (kind !== 'private' && kind !== 'dm') return scope;
  return `${kind === 'dm' ? 'im' : 'groups'}:${right.replace('manage', 'write')}`;
}

/** Gives a JSON body and a form the same shape. */
export function readArguments(given: Json): Args {
  const entries = Object.entries(given).map(([name, value]) => {
    const holdsJson = JSON_ARGUMENTS.some((each) => each === name);
    return [name, holdsJson ? parsedIfJson(value) : String(value ?? '')];
  });
  return Object.fromEntries(entries);
}

/** Text that is not JSON is left as it is, for the caller's schema to refuse. */
export function parsedIfJson(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** Returns the name under which the fault is logged. */
function sendFault(response: Response, { error, retryAfter, status }: Fault): string {
  const code = status ?? (retryAfter === undefined ? (error ? 200 : 500) : 429);
  if (code === 0) {
    response.destroy();
    return 'connection_lost';
  }
  const name = error ?? (code === 429 ? 'ratelimited' : `http_${code}`);
  if (code === 429) response.set('retry-after', String(retryAfter ?? 1));
  response.status(code).json({ ok: false, error: name });
  return name;
}
