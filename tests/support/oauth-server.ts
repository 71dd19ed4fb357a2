import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Provider from 'oidc-provider';
import type { Browser, Page } from 'playwright-core';
import { onTestFinished } from 'vitest';

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((done) => server.close(done));
  return port;
}

/**
 * oidc-provider, a certified OAuth server, with its own sign-in pages. Any name signs in, as NAME@example.com. It
 * demands PKCE, and ends a whole grant if a refresh token is used twice.
 */
export async function startOAuthServer(redirectUris: string[]) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const secret = 'client-secret-for-tests';
  const provider = new Provider(url, {
    clients: [
      {
        client_id: 'bot',
        client_secret: secret,
        redirect_uris: redirectUris,
        grant_types: ['authorization_code', 'refresh_token'],
      },
    ],
    claims: { openid: ['sub'], email: ['email', 'email_verified'] },
    conformIdTokenClaims: false,
    findAccount: (_, id) => ({
      accountId: id,
      claims: () => ({ sub: id, email: `${id}@example.com`, email_verified: true }),
    }),
    features: { revocation: { enabled: true }, registration: { enabled: true } },
    pkce: { required: () => true },
    rotateRefreshToken: true,
    ttl: { AccessToken: 3_600, RefreshToken: 86_400, Grant: 86_400, IdToken: 3_600, Interaction: 600, Session: 600 },
  });
  const issued: { grant: string; access_token: string; refresh_token: string }[] = [];
  provider.on('grant.success', ({ oidc, body }) => issued.push({ grant: oidc.params.grant_type, ...body }));
  server.on('request', provider.callback());
  return {
    url,
    secret,
    issued,
    refreshes: () => issued.filter(({ grant }) => grant === 'refresh_token').length,
    isValid: async (token: string) => (await fetch(`${url}/me`, { headers: { authorization: `Bearer ${token}` } })).ok,
    /** As when a person removes the app in the service's own settings. */
    revoke: (token: string) =>
      fetch(`${url}/token/revocation`, {
        method: 'POST',
        body: new URLSearchParams({ token, client_id: 'bot', client_secret: secret }),
      }),
    close: () => new Promise((done) => server.close(done).closeAllConnections()),
  };
}

/** Somebody's own browser, until the test ends. The server's pages ask for a web font, so nothing leaves loopback. */
export async function ownBrowser(browser: Browser): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 } });
  onTestFinished(() => context.close());
  await context.route(
    (url) => url.hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
  return context.newPage();
}

/** Signs in on the server's page. `beforeConsent` runs while the browser is still there. */
export async function signInAs(page: Page, name: string, beforeConsent?: () => Promise<unknown>) {
  await page.locator('[name=login]').fill(name);
  await page.locator('[name=password]').fill('any');
  await page.getByRole('button', { name: 'Sign-in' }).click();
  await page.getByRole('button', { name: 'Continue' }).waitFor();
  await beforeConsent?.();
  await page.getByRole('button', { name: 'Continue' }).click();
  await page.getByRole('heading', { name: 'Skillhand' }).waitFor();
}
