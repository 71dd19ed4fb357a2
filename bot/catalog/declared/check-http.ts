import { headerFault } from '../../skill-api/http/headers.ts';
import type { Effect } from '../registry/manifest.ts';
import { ManifestError } from '../registry/manifest-error.ts';
import { placesIn } from './check-references.ts';
import type { HttpFields, RequestFields } from './fields.ts';
import type { Place } from './placeholders.ts';
import { PLACEHOLDER, soleReference, splitUrl } from './placeholders.ts';

const READING_METHODS = ['GET', 'HEAD'];
const BODIES = ['body', 'form', 'multipart'] as const;
const LOOPBACK = /^http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/;

/** Checks an `http:` block, and returns the texts in it that may hold placeholders. */
export function checkHttp(http: HttpFields, isInVpc: boolean): Place[] {
  const { auth, undo, message } = http;
  const base = checkRequest('http', http, auth);
  if (auth && base.startsWith('http:') && !LOOPBACK.test(base) && !isInVpc) {
    const fix = 'Use https://, or set uses.network to vpc if the host is on your own network.';
    throw new ManifestError('http.url', `would send ${auth.secret} unencrypted. ${fix}`);
  }
  if (auth?.type === 'header') checkHeader('http.auth.name', auth.name, auth.prefix ?? '');
  if (undo && checkRequest('http.undo', undo, auth) !== base) {
    throw new ManifestError('http.undo.url', `must start with ${base}, like the request that it undoes.`);
  }
  const afterwards = [...(undo ? requestPlaces('http.undo', undo) : []), ...placesIn('http.message', message)];
  return [...requestPlaces('http', http), ...afterwards.map((place) => ({ ...place, seesOutput: true }))];
}

/** The effect follows from the method. An author may declare a worse one, but never a milder one. */
export function effectOf({ method, read_only: isReadOnly, undo }: HttpFields, declared: unknown): unknown {
  if (isReadOnly && (method !== 'POST' || undo)) {
    throw new ManifestError('http.read_only', 'is only for a POST that has nothing to undo. Remove it.');
  }
  const reads = READING_METHODS.includes(method) || isReadOnly;
  const withoutUndo: Effect = reads ? 'none' : 'irreversible';
  const effect = declared ?? (undo ? 'reversible' : withoutUndo);
  if (effect === 'none' && !reads) {
    const otherwise = method === 'POST' ? ' If it only searches, set http.read_only to true.' : '';
    throw new ManifestError('effect', `is none, but a ${method} changes things. Remove this line.${otherwise}`);
  }
  if (effect === 'reversible' && !undo) {
    throw new ManifestError('effect', 'is reversible, but there is no http.undo. Add one, or remove this line.');
  }
  if (effect !== 'reversible' && undo) {
    throw new ManifestError('effect', `is ${effect}, so http.undo would never run. Remove one of the two.`);
  }
  return effect;
}

/** Returns the base of its URL, in one spelling. */
function checkRequest(field: string, request: RequestFields, auth: HttpFields['auth']): string {
  const { method, url, headers = {} } = request;
  if (/[?#]/.test(url))
    throw new ManifestError(`${field}.url`, `cannot hold ? or #. Put parameters in ${field}.query.`);
  const base = splitUrl(url)?.base;
  if (!base || !(soleReference(base) || URL.canParse(base))) {
    const fix = 'Start with a fixed host, such as https://api.example.com/, or a setting, such as {{ env.API_URL }}/.';
    throw new ManifestError(`${field}.url`, `must name its server, with no parameter or password in that part. ${fix}`);
  }
  const [kind, other] = BODIES.filter((name) => request[name] !== undefined);
  if (other) throw new ManifestError(`${field}.${other}`, `cannot go with ${kind}. Remove one of the two.`);
  if (kind && READING_METHODS.includes(method)) {
    throw new ManifestError(`${field}.${kind}`, `cannot go with a ${method}. Set the method, or use query.`);
  }
  for (const [name, value] of Object.entries(headers)) {
    checkHeader(`${field}.headers.${name}`, name, String(value));
    const isCredential = name.toLowerCase() === (auth?.type === 'header' ? auth.name.toLowerCase() : 'authorization');
    if (isCredential) throw new ManifestError(`${field}.headers.${name}`, 'is a credential. Declare it in http.auth.');
  }
  return base.replace(PLACEHOLDER, '{{ $1 }}');
}

function checkHeader(field: string, name: string, value: string): void {
  const fault = headerFault(name, value);
  if (fault) throw new ManifestError(field, fault);
}

function requestPlaces(field: string, { url, query, headers, body, form, multipart }: RequestFields): Place[] {
  return [
    { field: `${field}.url`, text: url, needsValues: true },
    ...placesIn(field, { query, headers, body, form, multipart }),
  ];
}
