import { isRecord } from '../../is-record.ts';
import { headerFault } from '../../skill-api/http/headers.ts';
import type { Effect } from '../registry/manifest.ts';
import { ManifestError } from '../registry/manifest-error.ts';
import { placesIn } from './check-references.ts';
import { type Auth, authsOf, type HttpFields, type RequestFields } from './fields.ts';
import type { Place } from './placeholders.ts';
import { PLACEHOLDER, soleReference, splitUrl } from './placeholders.ts';

const READING_METHODS = ['GET', 'HEAD'];
const BODIES = ['body', 'form', 'multipart'] as const;
const LOOPBACK = /^http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/;

/** Checks an `http:` block, and returns the texts in it that may hold placeholders. */
export function checkHttp(http: HttpFields, isInVpc: boolean, actsAsPerson = false): Place[] {
  const { undo, message } = http;
  const auths = authsOf(http);
  const [auth] = auths;
  const base = checkRequest('http', http, auths);
  if (actsAsPerson && auth) throw new ManifestError('http.auth', 'cannot go with uses.connection. Remove one.');
  if ((auth || actsAsPerson) && base.startsWith('http:') && !LOOPBACK.test(base) && !isInVpc) {
    const fix = 'Use https://, or set uses.network to vpc if the host is on your own network.';
    throw new ManifestError('http.url', `would send ${auth?.secret ?? "a person's token"} unencrypted. ${fix}`);
  }
  for (const each of auths) if (each.type === 'header') checkHeader('http.auth.name', each.name, each.prefix ?? '');
  if (undo && checkRequest('http.undo', undo, auths) !== base) {
    throw new ManifestError('http.undo.url', `must start with ${base}, like the request that it undoes.`);
  }
  const afterwards = [...(undo ? requestPlaces('http.undo', undo) : []), ...placesIn('http.message', message)];
  return [
    ...requestPlaces('http', http),
    ...checkPaging(http),
    ...afterwards.map((place) => ({ ...place, seesOutput: true })),
  ];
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
function checkRequest(field: string, request: RequestFields, auths: Auth[]): string {
  const { method, url, headers = {}, styles = {} } = request;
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
  const stray = Object.keys(styles).find((name) => !Object.hasOwn({ ...request.query, ...request.form }, name));
  if (stray) throw new ManifestError(`${field}.styles.${stray}`, 'is in neither query nor form. Check its spelling.');
  const named = auths.map((auth) => (auth.type === 'header' ? auth.name.toLowerCase() : 'authorization'));
  const credentials = named.length > 0 ? named : ['authorization'];
  for (const [name, value] of Object.entries(headers)) {
    checkHeader(`${field}.headers.${name}`, name, String(value));
    const isCredential = credentials.includes(name.toLowerCase());
    if (isCredential) throw new ManifestError(`${field}.headers.${name}`, 'is a credential. Declare it in http.auth.');
  }
  return base.replace(PLACEHOLDER, '{{ $1 }}');
}

function checkPaging({ paging, method, read_only: isReadOnly, query, body }: HttpFields): Place[] {
  if (!paging) return [];
  if (method !== 'GET' && !isReadOnly) {
    throw new ManifestError('http.paging', 'repeats the request, so it is only for a GET or a read_only POST.');
  }
  if (paging.by !== 'link' && !paging.parameter) {
    throw new ManifestError('http.paging.parameter', `is required, to name what takes the ${paging.by}.`);
  }
  if (paging.in === 'body' && !isRecord(body)) {
    throw new ManifestError('http.paging.in', 'is body, so http.body must hold fields. Write body: {} if it has none.');
  }
  const start = Reflect.get(Object(paging.in === 'body' ? body : query), paging.parameter ?? '');
  if (['page', 'offset'].includes(paging.by) && String(start).includes('{{')) {
    throw new ManifestError('http.paging.parameter', `is counted from the start, so remove it from http.${paging.in}.`);
  }
  if (typeof paging.max_items === 'string' && !soleReference(paging.max_items)) {
    throw new ManifestError('http.paging.max_items', 'must be a number, or one placeholder such as {{ limit }}.');
  }
  return placesIn('http.paging.max_items', paging.max_items).map((place) => ({ ...place, needsValues: true }));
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
