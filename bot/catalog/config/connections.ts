import { z } from 'zod';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1])$/;

const address = z.url({ protocol: /^https?$/ }).refine((text) => {
  const url = URL.parse(text);
  return url?.protocol !== 'http:' || LOOPBACK.test(url.hostname);
}, 'must be an https:// address, as tokens travel to it');

export const connectionSchema = z
  .strictObject(
    {
      issuer: address.optional().describe('A server that publishes its own addresses, in place of the three below.'),
      authorize_url: address.optional().describe('Where a person signs in.'),
      token_url: address.optional().describe('Where tokens are fetched and refreshed.'),
      revoke_url: address.optional().describe('Where a token is revoked, as in RFC 7009.'),
      client_id: z
        .union([z.string().min(1), z.int().transform(String)])
        .optional()
        .describe("The app's id there. Without one, the bot registers itself with the issuer."),
      secret: z
        .string()
        .regex(/^[A-Z_][A-Z0-9_]*$/, "must be a secret's name, such as GITHUB_CLIENT_SECRET, never its value")
        .optional()
        .describe("The secret that holds the app's client secret."),
      client_document: z
        .boolean()
        .optional()
        .describe("With no client_id, false makes the bot register even if the issuer would read the bot's document."),
      basic_auth: z
        .boolean()
        .optional()
        .describe('Sends that secret in a header. Default: in the body, if the server takes that.'),
      scopes: z.array(z.string().min(1)).default([]).describe('What a person is asked to allow.'),
      more_scopes: z
        .array(z.string().min(1))
        .optional()
        .describe('What an MCP server may ask a person to add, in a new sign-in. "*" is any. Default: none.'),
      resource: address.optional().describe("What the tokens are for, such as an MCP server's address."),
      parameters: z
        .record(z.string(), z.string())
        .default({})
        .describe('More for the sign-in address, such as { access_type: offline }.'),
    },
    {
      error: (issue) =>
        issue.code === 'unrecognized_keys' && issue.keys[0] === 'client_secret'
          ? 'Did you mean secret? It takes the name of a secret, such as GITHUB_CLIENT_SECRET, never its value'
          : undefined,
    },
  )
  .superRefine(({ issuer, authorize_url: authorize, token_url: token, client_id: id, secret }, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    if (Boolean(issuer) === Boolean(authorize || token))
      refuse('issuer', 'Give either an issuer, or both authorize_url and token_url');
    else if (authorize && !token) refuse('token_url', 'is needed with authorize_url');
    else if (token && !authorize) refuse('authorize_url', 'is needed with token_url');
    if (!id && (secret || !issuer)) refuse('client_id', 'is needed. Register an app with the service, and give its id');
  });

export const connectionSettings = {
  connections: z
    .record(
      z.string().regex(/^[a-z][a-z0-9_]{0,39}$/, 'must be a name in lower case, such as github'),
      connectionSchema,
    )
    .default({})
    .describe('The services that skills may use as the person who asks, by OAuth.'),
};

export type Connection = z.output<typeof connectionSchema>;

export function allowsScope({ scopes, more_scopes: more = [] }: Connection, scope: string): boolean {
  return scopes.includes(scope) || more.includes(scope) || more.includes('*');
}

/** Whether its issuer is among those that a server names. Without one there is nothing to compare. */
export function isIssuerAmong({ issuer }: Connection, issuers: string[]): boolean {
  return !issuer || issuers.some((it) => URL.parse(it)?.href === new URL(issuer).href);
}
