import type { HttpFields } from '../../catalog/declared/fields.ts';
import { isRecord } from '../../catalog/registry/json-schema.ts';
import { UsageError } from '../../errors.ts';
import type { Api } from './document.ts';
import type { OperationFields } from './operation.ts';

type Auth = NonNullable<HttpFields['auth']>;

/** The first of an operation's ways to authenticate that one secret can serve. */
export function authOf(
  api: Api,
  { security }: OperationFields,
  domain: string,
  note: (text: string) => void,
): Auth | undefined {
  const ways = security.map((way) => Object.keys(way));
  const prefix = domain.toUpperCase();
  for (const [name = '', another] of ways) {
    const scheme = api.securitySchemes[name];
    if (another || !isRecord(scheme)) continue;
    const auth = fromScheme(scheme, prefix);
    if (auth && (scheme.type === 'oauth2' || scheme.type === 'openIdConnect')) {
      note(`It does not sign in with OAuth: ${auth.secret} must hold a lasting access token.`);
    }
    if (auth) return auth;
  }
  if (ways.length === 0 || ways.some((names) => names.length === 0)) return undefined;
  const wanted = ways.map((names) => names.join(' with ')).join(' or ');
  throw new UsageError(`It authenticates by ${wanted}, and auth sends one secret as bearer, basic, header or query.`);
}

function fromScheme({ type, scheme, name, in: place }: Record<string, unknown>, prefix: string): Auth | undefined {
  const kind = type === 'http' ? String(scheme).toLowerCase() : type;
  if (kind === 'basic') return { type: 'basic', secret: `${prefix}_LOGIN` };
  if (kind === 'bearer' || kind === 'oauth2' || kind === 'openIdConnect')
    return { type: 'bearer', secret: `${prefix}_TOKEN` };
  const isKey = kind === 'apiKey' && (place === 'header' || place === 'query');
  return isKey ? { type: place, name: String(name), secret: `${prefix}_API_KEY` } : undefined;
}
