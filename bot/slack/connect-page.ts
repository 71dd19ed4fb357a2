import { translator } from '../language/line.ts';
import type { FrontDoor } from '../operations/front-door.ts';
import { escapeText } from './markup.ts';

export interface Page {
  statusCode: number;
  headers: Record<string, string>;
  body: string;
}

/** The address holds a one-time state, so nothing may keep it or pass it on. */
const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
};

const STYLE = 'font: 1.1rem/1.5 system-ui, sans-serif; max-width: 32rem; margin: 15vh auto; padding: 0 1rem';

/** Answers `GET /connect/NAME`. */
export async function connectPage(door: FrontDoor, name: string, query: URLSearchParams): Promise<Page> {
  const step = await door.visitSignIn(name, query);
  if ('redirect' in step) return { statusCode: 302, headers: { ...HEADERS, location: step.redirect }, body: '' };
  const { language, status, words, code } = step;
  const t = translator(language);
  const shown = code
    ? `<p><output style="font: 3rem monospace">${code}</output></p><p><b>${t('connect.keepCode')}</b></p>`
    : '';
  const body = `<!doctype html><html lang="${language}"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>Skillhand</title>
<body style="${STYLE}"><h1>Skillhand</h1><p>${escapeText(t.word(words))}</p>${shown}`;
  return { statusCode: status, headers: HEADERS, body };
}

/** A service may keep it for a minute, as a new connection adds its callback to it. */
export function clientDocumentPage(door: FrontDoor, path: string, origin?: string): Page {
  const document = door.clientDocument(path, origin);
  if (!document) return { statusCode: 404, headers: {}, body: '' };
  const headers = { 'content-type': 'application/json', 'cache-control': 'max-age=60' };
  return { statusCode: 200, headers, body: JSON.stringify(document) };
}
