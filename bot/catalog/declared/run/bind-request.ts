import { SkillError } from '../../../skill-api/define-skill.ts';
import { headerFault } from '../../../skill-api/http/headers.ts';
import { withBodyHeaders } from '../../../skill-api/http/upload.ts';
import type { RequestFields } from '../fields.ts';
import { referencesIn, splitUrl } from '../placeholders.ts';
import { joined, type Pair, pairsOf } from './pairs.ts';
import { fillText, fillValue, type Scope } from './scope.ts';

export interface BoundRequest {
  url: URL;
  method: string;
  /** With lower-case names. */
  headers: Record<string, string>;
  body?: string | Blob;
}

/** What authenticates a request. */
export interface Credential {
  headers: Record<string, string>;
  query: Record<string, string>;
}

/** What sets a later page of a list apart from the first: its address, or a field of the query or the body. */
export interface Page {
  url?: URL;
  query?: Record<string, string>;
  body?: Record<string, unknown>;
}

/** Puts values into a declared request, each encoded for its place. */
export function bindRequest(
  request: RequestFields & { page?: Page },
  scope: Scope,
  credential: Credential,
  upload?: Blob,
): BoundRequest {
  const { page = {} } = request;
  const url = page.url ? new URL(page.url) : bindUrl(request.url, scope);
  const fixed = { ...page.query, ...credential.query };
  const given = page.url ? [...url.searchParams] : pairsOf(request.query, scope, request.styles);
  const query = [...given.filter(([name]) => !Object.hasOwn(fixed, name)), ...Object.entries(fixed)];
  url.search = query.map((pair) => pair.map(encoded).join('=')).join('&');

  const { type, body } = bindBody(upload ? {} : request, scope, page.body);
  const headers = {
    accept: 'application/json, */*;q=0.8',
    ...(body !== undefined && { 'content-type': type, 'content-length': String(Buffer.byteLength(body)) }),
    ...checkedHeaders([...headersOf(request, scope), ...Object.entries(credential.headers)]),
  };
  return {
    url,
    method: request.method,
    headers: upload ? withBodyHeaders(headers, upload) : headers,
    body: upload ?? body,
  };
}

function bindUrl(declared: string, scope: Scope): URL {
  const { base = '', path = '' } = splitUrl(declared) ?? {};
  const root = fillText(base, scope).replace(/(?<!\/)\/+$/, '');
  if (!/^https?:\/\/[^/?#@]+(\/[^?#]*)?$/.test(root) || !URL.canParse(root)) {
    throw new SkillError(
      412,
      `${base} must be an address such as https://api.example.com. Ask the operator to fix it.`,
    );
  }
  const segments = path.split('/').map((segment) => bindSegment(segment, scope));
  return new URL(root + segments.join('/'));
}

/** No encoding keeps `..` or an empty segment in its place, and some servers decode `%2F` before they route. */
function bindSegment(segment: string, given: Scope): string {
  const scope: Scope = (name) => (Array.isArray(given(name)) ? joined(name, given(name), ',') : given(name));
  const names = referencesIn(segment);
  if (names.length === 0) return segment;
  const pieces = fillText(segment, scope).split(/[/\\]/);
  if (pieces.some((piece) => /^(\.|%2e){0,2}$/i.test(piece.trim()))) {
    throw new SkillError(400, `${names.join(' and ')} is part of a path, so no piece of it can be empty, "." or "..".`);
  }
  return fillText(segment, scope, encoded);
}

/** A comma stays as it is, since some servers split a list before they decode it. */
function encoded(text: string): string {
  return encodeURIComponent(text).replaceAll('%2C', ',');
}

function bindBody(
  { body, form, styles }: Partial<RequestFields>,
  scope: Scope,
  more?: object,
): { type: string; body?: string } {
  if (form) {
    return {
      type: 'application/x-www-form-urlencoded',
      body: String(new URLSearchParams(pairsOf(form, scope, styles))),
    };
  }
  const value = fillValue(body, scope);
  return { type: 'application/json', body: JSON.stringify(more ? { ...(value as object), ...more } : value) };
}

function headersOf({ headers = {} }: RequestFields, scope: Scope): Pair[] {
  return Object.entries(headers).flatMap(([name, template]): Pair[] => {
    const texts = pairsOf({ [name]: template }, scope).map(([, text]) => text);
    return texts.length > 0 ? [[name, texts.join(',')]] : [];
  });
}

function checkedHeaders(pairs: Pair[]): Record<string, string> {
  for (const [name, value] of pairs) {
    const fault = headerFault(name, value);
    if (fault) throw new SkillError(400, fault);
  }
  return Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value]));
}
