/** Finds credentials by the shapes that HTTP gives them. What is done with each is the caller's choice. */

import { isRecord } from '../../is-record.ts';
import { Line } from '../../language/line.ts';

type Change = (secret: string) => string;

const SECRET_NAME =
  /authorization$|^(set-)?cookie$|token$|secret$|passw(or)?d$|(api|access|private|secret)[-_]?key$|-(key|auth)$/i;
const HARMLESS_NAME = /(page|next|continuation|sync)[-_]?token$|(idempotency|sort|partition|primary)-key$/i;
const SECRET_IN_QUERY = /^(key|auth|sig|(x-\w+-)?signature)$/i;
const SECRET_HEADER = /auth|cookie|token|secret|key|passw|session|signature|credential/i;

/** A template's expression counts as one character of a value. */
const EXPRESSION = String.raw`\{\{[^{}]{0,200}\}\}`;
const valueUntil = (stops: string): string => `(?:${EXPRESSION}|[^${stops}]){1,8192}`;
const STOPS = String.raw`\s"'\x60\\<>{}“”‘’，。；、`;
const SCHEME = '(?:bearer|basic|token|digest|bot|oauth|apikey|api-key|ssws) +';

/** Quotes may be escaped, as in JSON within JSON. */
const NAMED = /(?<![\w-])([\w-]{3,60})(\\{0,3}["']?) ?([:=：]) {0,3}(\\{0,3}["'“]?)/g;
const VALUES = {
  scheme: new RegExp(`${SCHEME}|`, 'iy'),
  otherScheme: /[a-z][a-z-]{1,30} +(?=\S{0,200}\d)|/iy,
  quoted: new RegExp(valueUntil(String.raw`"'\\\n”`), 'y'),
  cookies: new RegExp(`${valueUntil(STOPS)}(?:(?<=;) (?=[\\w.-]{1,99}=)${valueUntil(STOPS)}){0,50}`, 'y'),
  query: new RegExp(valueUntil(`${STOPS}&#|)`), 'y'),
  bare: new RegExp(valueUntil(STOPS), 'y'),
};

/** In each, the first group stays and the second is the credential. */
const UNNAMED = [
  `(://(?:${EXPRESSION}|[^${STOPS}/?#@:]){0,200}:)(${valueUntil(`${STOPS}/?#`)})(?=@)`,
  `(://)([\\w.~-]{20,2000})(?=@)`,
  `((?<!\\S)(?:-u|--user) +["']?[\\w.@-]{1,200}:)(${valueUntil(STOPS)})`,
  String.raw`(\b(?:bearer|token|api key|password)(?: is)? +\x60?)((?=[\w.~+/=-]{0,99}\d)[\w.~+/=-]{11,8192}[\w~=])`,
].map((source) => new RegExp(source, 'gi'));

/** Saves looking closely at the great majority of texts. */
const MAY_HOLD = /auth|cookie|token|secret|passw|key|sig|bearer|@|-u/i;

/** A copy of a JSON value, with `change` applied to each credential in it. */
export function mapCredentials<Value>(value: Value, change: Change): Value {
  const walk = (item: unknown, isHeaders: boolean): unknown => {
    if (typeof item === 'string') return MAY_HOLD.test(item) ? inText(item, change) : item;
    if (Array.isArray(item)) return item.map((each) => walk(each, false));
    if (item instanceof Line) return new Line(item.kind, walk(item.values, false) as Line['values']);
    if (!isRecord(item)) return item;
    const entries = Object.entries(item).map(([name, each]) => {
      const isSecret =
        /^authorization$/i.test(name) || (isHeaders && SECRET_HEADER.test(name) && !HARMLESS_NAME.test(name));
      if (!isSecret || typeof each !== 'string') return [name, walk(each, /headers$/i.test(name))];
      const scheme = read(VALUES.scheme, each, 0);
      return [name, each === scheme ? each : scheme + change(each.slice(scheme.length))];
    });
    return Object.fromEntries(entries);
  };
  return walk(value, false) as Value;
}

function inText(text: string, change: Change): string {
  let changed = '';
  let copied = 0;
  let seen = 0;
  for (const match of text.matchAll(NAMED)) {
    const found = match.index < seen ? undefined : valueAfter(text, match);
    if (!found) continue;
    // No text is read twice, however many names it holds.
    seen = found.at + found.secret.length;
    if (!found.isSecret) continue;
    changed += text.slice(copied, found.at) + change(found.secret);
    copied = seen;
  }
  const named = changed + text.slice(copied);
  return UNNAMED.reduce((rest, shape) => rest.replace(shape, (_, lead, secret) => lead + change(secret)), named);
}

function valueAfter(
  text: string,
  match: RegExpExecArray,
): { at: number; secret: string; isSecret: boolean } | undefined {
  const { 0: whole, 1: name = '', 2: nameQuote, 3: sign, 4: quote, index } = match;
  const isQuery = sign === '=' && /[?&]/.test(text[index - 1] ?? '');
  if (HARMLESS_NAME.test(name) || !(SECRET_NAME.test(name) || (isQuery && SECRET_IN_QUERY.test(name))))
    return undefined;

  const from = index + whole.length;
  const isAuthorization = /authorization$/i.test(name);
  const scheme =
    read(VALUES.scheme, text, from) || (isAuthorization && !quote ? read(VALUES.otherScheme, text, from) : '');
  const at = from + scheme.length;
  const unquoted = isQuery ? VALUES.query : /cookie$/i.test(name) ? VALUES.cookies : VALUES.bare;
  const secret = quote ? read(VALUES.quoted, text, at) : withoutStop(read(unquoted, text, at));
  // In "authorization: pending" and "a cookie: chocolate" the words are only words.
  const isCode = scheme || quote || nameQuote || whole.endsWith('=') || /[-_]/.test(name) || /[\d_=+-]/.test(secret);
  // A short `key` is more often that of an issue or a record.
  const isId = name.toLowerCase() === 'key' && secret.length < 20;
  const isStandIn = /^($|\(hidden|\$[A-Z_]+$|your[-_])/i.test(secret);
  return { at, secret, isSecret: Boolean(isCode) && !isId && !isStandIn };
}

/** The punctuation of the sentence around it is no part of a value. */
function withoutStop(value: string): string {
  return /[.,;?)\]]$/.test(value) ? value.slice(0, -1) : value;
}

function read(pattern: RegExp, text: string, from: number): string {
  pattern.lastIndex = from;
  return pattern.exec(text)?.[0] ?? '';
}
