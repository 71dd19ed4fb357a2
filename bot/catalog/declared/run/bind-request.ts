import { SkillError } from '../../../skill-api/define-skill.ts';
import { headerFault } from '../../../skill-api/http/headers.ts';
import { withBodyHeaders } from '../../../skill-api/http/upload.ts';
import type { RequestFields } from '../fields.ts';
import { referencesIn, splitUrl } from '../placeholders.ts';
import { fillText, fillValue, type Scope, textOf } from './scope.ts';

export interface BoundRequest {
  url: URL;
  method: string;
  /** With lower-case names. */
  headers: Record<string, string>;
  body?: string | Blob;
}

/** What authenticates a request. */
export interface Credential {
  headers?: Record<string, string>;
  query?: Record<string, string>;
}

/** Puts values into a declared request, each encoded for its place. */
export function bindRequest(request: RequestFields, scope: Scope, credential: Credential, upload?: Blob): BoundRequest {
  const url = bindUrl(request.url, scope);
  const query = [...pairsOf(request.query, scope), ...Object.entries(credential.query ?? {})];
  url.search = query.map((pair) => pair.map(encodeURIComponent).join('=')).join('&');

  const { type, body } = bindBody(upload ? {} : request, scope);
  const headers = {
    accept: 'application/json, */*;q=0.8',
    ...(body !== undefined && { 'content-type': type, 'content-length': String(Buffer.byteLength(body)) }),
    ...checkedHeaders([...pairsOf(request.headers, scope, ','), ...Object.entries(credential.headers ?? {})]),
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
function bindSegment(segment: string, scope: Scope): string {
  const names = referencesIn(segment);
  if (names.length === 0) return segment;
  const pieces = fillText(segment, scope).split(/[/\\]/);
  if (pieces.some((piece) => /^(\.|%2e){0,2}$/i.test(piece.trim()))) {
    throw new SkillError(400, `${names.join(' and ')} is part of a path, so no piece of it can be empty, "." or "..".`);
  }
  return fillText(segment, scope, encodeURIComponent);
}

function bindBody({ body, form }: Partial<RequestFields>, scope: Scope): { type: string; body?: string } {
  if (form)
    return { type: 'application/x-www-form-urlencoded', body: String(new URLSearchParams(pairsOf(form, scope))) };
  return { type: 'application/json', body: JSON.stringify(fillValue(body, scope)) };
}

/** A list repeats its name, unless it is to be joined. */
function pairsOf(declared: Record<string, unknown> | undefined, scope: Scope, joiner?: string): [string, string][] {
  return Object.entries(declared ?? {}).flatMap(([name, template]) => {
    const values = [fillValue(template, scope)].flat(2).filter((value) => value !== undefined && value !== null);
    const texts = values.map((value) => textOf(value, name));
    return (joiner && texts.length > 0 ? [texts.join(joiner)] : texts).map((text): [string, string] => [name, text]);
  });
}

function checkedHeaders(pairs: [string, string][]): Record<string, string> {
  for (const [name, value] of pairs) {
    const fault = headerFault(name, value);
    if (fault) throw new SkillError(400, fault);
  }
  return Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value]));
}
