import type { Auth } from '../../catalog/declared/fields.ts';
import { UsageError } from '../../errors.ts';
import type { Api } from './document.ts';
import { rulesOf } from './input-schema.ts';
import { snakeCase } from './names.ts';
import type { Note, OperationFields, Parameter } from './operation.ts';
import { paragraphsOf, shortened } from './prose.ts';

/** Where a manual shows the key's place, as in `<API_KEY>`, `{token}`, `$KEY` or `YOUR_API_KEY`. */
const BLANK = String.raw`(?:[<{[$]|(?:YOUR|your)[_ -]|[A-Z_]*(?:KEY|TOKEN)\b|[xX]{3})`;
const WORD = String.raw`[A-Za-z][\w-]*`;
const PREFIXES = [
  new RegExp(String.raw`(?:^|[\x60'"“]|:\s*|\bformat |\bform |\bas )(${WORD} (?:\w+=)?|\w+=)${BLANK}`),
  new RegExp(
    String.raw`\b(?:prefix(?:ed)?|preced(?:ed|e it))(?: it| the \w+)?(?: with| by| of)?(?: the word)?:? [\x60'"“](${WORD}) ?[\x60'"”]`,
  ),
  /\b(Bearer)\b/,
];
const NOT_A_PREFIX = /^(the|an?|your|use|api|enter|and|is|of|as|in|header) $/i;
const CREDENTIAL = /^((access_|oauth_|api_)?token|(x-)?api[_-]?key)$/i;

type Scheme = Record<string, unknown>;

/** The first of an operation's ways to authenticate that one or two secrets can serve. */
export function authsOf(api: Api, { security, parameters }: OperationFields, domain: string, note: Note): Auth[] {
  const declared = security.map((way) => Object.keys(way));
  const isRequired = declared.length > 0 && declared.every(({ length }) => length > 0);
  const ways = declared.map((names) => names.map((name) => rulesOf(api.securitySchemes[name])));
  const found = [...ways, isRequired ? [] : keyParameters(parameters)]
    .map((schemes) => secretsFor(schemes, domain.toUpperCase()))
    .find(({ size }) => size > 0);
  if (!found && isRequired) {
    const wanted = declared.map((names) => names.join(' with ')).join(' or ');
    throw new UsageError(`It authenticates by ${wanted}, and auth sends a secret as bearer, basic, header or query.`);
  }
  for (const [auth, scheme] of found ?? []) explain(auth, scheme, note);
  return [...(found?.keys() ?? [])];
}

/** Many files declare no scheme, and list the key as a parameter. */
function keyParameters(parameters: Parameter[]): Scheme[] {
  const keys = parameters.filter(({ name }) => /^(authorization|(x-)?api[_-]?key)$/i.test(name));
  return keys.map((key) => ({
    ...key,
    type: 'apiKey',
    description: [key.description, key.example].filter(Boolean).join(': '),
  }));
}

/** Empty if they cannot all be sent. Schemes that come to the same, as two OAuth flows do, share a secret. */
function secretsFor(schemes: Scheme[], prefix: string): Map<Auth, Scheme> {
  const sent = new Map<string, [Auth, Scheme]>();
  for (const scheme of schemes) {
    const auth = fromScheme(scheme, prefix);
    if (!auth) return new Map();
    sent.set(JSON.stringify(auth), [auth, scheme]);
  }
  const [first, second, third] = [...sent.values()].map(([auth]) => auth);
  if (second && second.secret === first?.secret && 'name' in second) {
    const own = `${prefix}_${snakeCase(second.name).replace(/^x_/, '').toUpperCase()}`;
    second.secret = own === first.secret ? `${own}_2` : own;
  }
  return new Map(third ? [] : sent.values());
}

/** Whether a parameter is a way to send a credential, which people must not be asked to type. */
export function isCredential({ name, in: place }: Parameter, auths: Auth[]): boolean {
  if (place === 'path') return false;
  const isSent = auths.some(
    (auth) => 'name' in auth && auth.type === place && auth.name.toLowerCase() === name.toLowerCase(),
  );
  return isSent || /^authorization$/i.test(name) || (auths.length > 0 && CREDENTIAL.test(name) && place === 'header');
}

function fromScheme(
  { type, scheme, name, in: place, description }: Record<string, unknown>,
  prefix: string,
): Auth | undefined {
  const kind = type === 'http' ? String(scheme).toLowerCase() : type;
  if (kind === 'basic') return { type: 'basic', secret: `${prefix}_LOGIN` };
  if (kind === 'bearer' || kind === 'oauth2' || kind === 'openIdConnect')
    return { type: 'bearer', secret: `${prefix}_TOKEN` };
  const secret = `${prefix}_API_KEY`;
  if (kind === 'token') return { type: 'header', name: 'Authorization', prefix: `${scheme} `, secret };
  if (kind !== 'apiKey') return undefined;
  if (place === 'query') return { type: place, name: String(name), secret };
  if (place !== 'header') return undefined;
  const before = /authorization/i.test(String(name)) ? prefixIn(paragraphsOf(description).join(' ')) : undefined;
  return { type: place, name: String(name), ...(before && { prefix: before }), secret };
}

function prefixIn(description: string): string | undefined {
  const found = PREFIXES.map((pattern) => pattern.exec(description)?.[1]?.replace(/(?<![ =])$/, ' '));
  return found.find((prefix) => prefix && !NOT_A_PREFIX.test(prefix));
}

/** OpenAPI has no field for a key's prefix. So the team is shown what will be sent, beside what the file says. */
function explain(auth: Auth, scheme: Record<string, unknown>, note: Note): void {
  if (scheme.type === 'oauth2' || scheme.type === 'openIdConnect') {
    note(`It does not sign in with OAuth: ${auth.secret} must hold a lasting access token.`);
  } else if (auth.type === 'basic') {
    note(`${auth.secret} must hold user:password.`);
  } else if (auth.type === 'header') {
    const said = shortened(paragraphsOf(scheme.description).join(' '));
    note(`It sends "${auth.name}: ${auth.prefix ?? ''}" and then ${auth.secret}.${said && ` The file says: ${said}`}`);
  }
}
