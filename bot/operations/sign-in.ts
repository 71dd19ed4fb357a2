/**
 * A sign-in, from Slack to a browser and back. In the state table, for a quarter of an hour:
 *
 *   sign-in   HASH OF ITS STATE   a `SignIn`
 *
 * Whoever holds the link can sign in with it, so that alone attaches nothing. The tokens are kept aside until the
 * browser and the Slack user are shown to be one person: by an email address that both vouch for, or else by a code
 * that only the browser is shown, typed into Slack.
 */
import { randomBytes, randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { documentUrl } from '../engine/connections/client-documents.ts';
import {
  configuredApp,
  connectionNamed,
  grantsOf,
  type Held,
  keepGrant,
  loadOAuth,
  termsOf,
} from '../engine/connections/grants.ts';
import type { Attempt } from '../engine/connections/oauth.ts';
import type { App } from '../engine/connections/registration.ts';
import { revokeReplaced } from '../engine/connections/revoking.ts';
import type { Core } from '../engine/core.ts';
import { listRuns } from '../engine/record/list-runs.ts';
import { appendTo } from '../engine/record/open-run.ts';
import { openSignIn } from '../engine/record/run.ts';
import { openValue, type Sealed, sealValue } from '../engine/secrets/sealed.ts';
import { type Language, say, type Words } from '../language/line.ts';
import { sha256 } from '../store/files/run-files.ts';

export interface SignIn {
  user: string;
  name: string;
  terms: string;
  run: string;
  language: Language;
  origin: string;
  /** As the person was shown them. */
  scopes: string[];
  /** Its state works only while it is `open`. */
  phase: 'open' | 'used' | 'signed_in';
  wrongCodes: number;
  sealed: Sealed;
}

interface Secrets {
  verifier: string;
  app?: App;
  code?: string;
  held?: Held;
}

/** What the browser is to do next. */
export type BrowserStep = { redirect: string } | { language: Language; status: number; words: Words; code?: string };

const SIGN_INS = 'sign-in';
const LIFE_MS = 15 * 60_000;
const MAX_WRONG_CODES = 5;
/** Slack waits three seconds for the form's answer, and an old issuer may be gone. */
const REVOKING_MS = 1_500;
const RUNS_RESUMED = 20;
const SPENT: BrowserStep = { language: 'en', status: 410, words: say('connect.spent') };

/** Returns the link that starts it. */
export async function beginSignIn(
  core: Core,
  who: Pick<SignIn, 'user' | 'name' | 'run' | 'language' | 'origin' | 'scopes'>,
): Promise<string> {
  const [state = '', verifier = ''] = [32, 32].map((bytes) => randomBytes(bytes).toString('base64url'));
  const terms = termsOf(connectionNamed(core, who.name));
  const signIn: SignIn = { ...who, terms, phase: 'open', wrongCodes: 0, sealed: seal(core, { verifier }) };
  await core.state.put(SIGN_INS, sha256(state), signIn, { expiresAt: core.now() + LIFE_MS });
  return `${callbackOf(signIn)}?start=${state}`;
}

/** Answers a browser at `/connect/NAME`: on its way to the service, or back from it. */
export async function visitSignIn(core: Core, name: string, query: URLSearchParams): Promise<BrowserStep> {
  const isStart = query.has('start');
  const state = query.get(isStart ? 'start' : 'state') ?? '';
  const key = sha256(state);
  let signIn: SignIn | undefined;
  await core.state.update<SignIn>(SIGN_INS, key, (it) => {
    signIn = it?.name === name && it.phase === 'open' ? it : undefined;
    return signIn && !isStart ? { ...signIn, phase: 'used' } : it;
  });
  const connection = core.config().connections?.[signIn?.name ?? ''];
  if (!signIn || !connection || signIn.terms !== termsOf(connection)) return SPENT;

  const { user, language, origin, scopes } = signIn;
  const redirectUri = callbackOf(signIn);
  const { appFor, signInUrl, redeem, explain, adviceOn } = await loadOAuth();
  const secrets = open(core, signIn);
  const keep = (change: Partial<SignIn>): Promise<unknown> =>
    core.state.update<SignIn>(SIGN_INS, key, (it) => it && { ...it, ...change, sealed: seal(core, secrets) });
  try {
    if (!connection.client_id && !secrets.app) {
      secrets.app = await appFor(connection, redirectUri, documentUrl('bot', origin));
      await keep({});
    }
    const app = secrets.app ?? (await configuredApp(core, connection));
    const attempt: Attempt = { app, state, redirectUri, scopes, verifier: secrets.verifier };
    if (isStart) return { redirect: await signInUrl(connection, attempt) };
    secrets.held = { ...(await redeem(connection, attempt, query)), app: secrets.app };
  } catch (error) {
    const { code, reason } = explain(error);
    core.log.warn({ run: signIn.run, connection: name, reason }, 'A sign-in failed');
    const advice = adviceOn(name, error);
    if (!code) return { language, status: 502, words: advice ?? say('connect.unreachable', { name, reason }) };
    const message = advice ?? say('connect.refused', { name, reason });
    await appendTo(core, signIn.run, (run) =>
      openSignIn(run)?.connection === name ? [{ type: 'halted', kind: 'failed', message }] : [],
    );
    return { language, status: 403, words: message };
  }

  const { email } = await core.directory.person(user);
  if (email && email.toLowerCase() === secrets.held.email?.toLowerCase()) {
    await complete(core, signIn, secrets.held);
    return { language, status: 200, words: say('connect.done', { name }) };
  }
  secrets.code = String(randomInt(1e6)).padStart(6, '0');
  await keep({ phase: 'signed_in' });
  return { language, status: 200, words: say('connect.typeCode', { name }), code: secrets.code };
}

/** Takes the code of any of this person's sign-ins, so that closing the form loses nothing. Returns why not. */
export async function confirmSignIn(core: Core, user: string, name: string, code: string): Promise<Words | undefined> {
  let fault = say('connect.signInFirst');
  for (const key of await signInsOf(core, user)) {
    // A try is counted before it is judged, so that trying many at once gains nothing.
    const signIn = await core.state.update<SignIn>(SIGN_INS, key, (it) =>
      it?.name === name && it.phase === 'signed_in' ? { ...it, wrongCodes: it.wrongCodes + 1 } : it,
    );
    const { code: shown, held } = signIn ? open(core, signIn) : ({} as Secrets);
    const isLive =
      signIn?.name === name &&
      signIn.wrongCodes <= MAX_WRONG_CODES &&
      signIn.terms === termsOf(connectionNamed(core, name));
    if (!isLive || !held) continue;
    if (shown === code.replace(/\s/g, '')) return complete(core, signIn, held).then(() => undefined);
    fault = say('connect.wrongCode');
  }
  return fault;
}

/** Lets these runs go on, and the person's latest others, if they wait for this connection. */
export async function resumeRuns(core: Core, user: string, name: string, first: string): Promise<void> {
  const latest = (await listRuns(core, { user }, RUNS_RESUMED)).filter(({ status }) => status === 'waiting');
  const { account, mayBeOther } = (await grantsOf(core, user)).find((it) => it.name === name) ?? {};
  for (const id of new Set([first, ...latest.map((it) => it.id)])) {
    await appendTo(core, id, (run) => {
      const asked = openSignIn(run);
      return asked?.connection === name && run.request.user === user
        ? [{ type: 'signed_in', prompt: asked.id, by: user, account, mayBeOther }]
        : [];
    });
  }
}

export async function dropSignIns(core: Core, user: string, name?: string): Promise<void> {
  for (const key of await signInsOf(core, user, name)) await core.state.delete(SIGN_INS, key);
}

async function complete(core: Core, { user, name, run, scopes }: SignIn, held: Held): Promise<void> {
  const replaced = await keepGrant(core, user, name, held, scopes);
  core.log.info({ user, connection: name }, 'Account connected');
  await dropSignIns(core, user, name);
  await resumeRuns(core, user, name, run);
  if (replaced)
    await Promise.race([revokeReplaced(core, name, replaced, held), sleep(REVOKING_MS, undefined, { ref: false })]);
}

async function signInsOf({ state }: Core, user: string, name?: string): Promise<string[]> {
  const keys: string[] = [];
  for await (const { sk, value } of state.query<SignIn>(SIGN_INS))
    if (value.user === user && (name ?? value.name) === value.name) keys.push(sk);
  return keys;
}

function callbackOf({ origin, name }: SignIn): string {
  return `${origin}/connect/${name}`;
}

function seal({ key }: Core, secrets: Secrets): Sealed {
  return sealValue(key, SIGN_INS, secrets);
}

function open({ key }: Core, { sealed }: SignIn): Secrets {
  return openValue(key, sealed) as Secrets;
}
