import { type Call, type Done, SkillError } from 'skillhand/skill';
import { ALLOWED_PRIVATE_HOSTS } from '../../_shared/address-guard.ts';
import { sendGuarded } from '../../_shared/guarded-http.ts';
import type { HttpResponse } from '../../_shared/http-exchange.ts';
import { failureFor, isFailure, statusLine } from '../../_shared/http-status.ts';
import { listIn } from '../../_shared/settings.ts';
import { excerpt } from '../../_shared/wording.ts';
import { decodeText, isText, MAX_TEXT_LENGTH, mediaTypeOf } from '../_shared/response-text.ts';
import { parseJson, requestHeaders, splitUserInfo } from './request-headers.ts';
import type { Input, Output } from './skill.ts';

const MAX_ANSWER_BYTES = 10_000_000;

export async function sendRequest(input: Input, call: Call): Promise<Done<Output>> {
  const { method, body } = input;
  const writes = method !== 'GET' && method !== 'HEAD';
  if (!writes && body !== undefined) throw new SkillError(400, `A ${method} has no body. Use POST, or leave it out.`);

  const { url, basic } = splitUserInfo(input.url);
  const request = { url, method, body, writes, headers: { ...basic, ...requestHeaders(input) }, signal: call.signal };
  const response = await sendGuarded(request, listIn(call.setting(ALLOWED_PRIVATE_HOSTS)));
  const { status, headers } = response;
  const summary = statusLine(response, method);
  if (isFailure(status, writes)) {
    throw failureFor(status, writes, `${summary} ${await explanation(response, input.authorization)}`.trim());
  }

  const data = {
    url: response.url.href,
    status,
    content_type: mediaTypeOf(response).essence,
    location: headers.location,
  };
  try {
    const content = await contentOf(response, call);
    const note = content.file ? ` The body is in ${content.file.name}.` : '';
    return { message: summary + note, data: { ...data, ...content } };
  } catch (error) {
    if (!writes || !(error instanceof SkillError)) throw error;
    return { message: `${summary} ${error.message}`, data };
  }
}

async function contentOf(response: HttpResponse, call: Call): Promise<Pick<Output, 'text' | 'json' | 'file'>> {
  const bytes = await response.read(MAX_ANSWER_BYTES);
  if (bytes.length === 0) return {};
  const type = mediaTypeOf(response);
  const text = isText(type) ? decodeText(bytes, type) : undefined;
  if (text !== undefined && text.length <= MAX_TEXT_LENGTH) {
    return { text, json: type.subtype.endsWith('json') ? parseJson(text) : undefined };
  }
  const name = /\/(\w[\w.-]{0,80}\.\w{1,8})$/.exec(response.url.pathname)?.[1];
  return { file: await call.write(name ?? `response.${/[a-z0-9]*$/.exec(type.subtype)?.[0] || 'bin'}`, bytes) };
}

async function explanation(response: HttpResponse, authorization: string | undefined): Promise<string> {
  const type = mediaTypeOf(response);
  const bytes = await response.read(MAX_TEXT_LENGTH).catch(() => Buffer.alloc(0));
  const { location } = response.headers;
  const said = isText(type) && type.subtype !== 'html' ? decodeText(bytes, type) : '';
  const text = location ? `It points to ${location}` : said;
  // Some APIs quote a rejected credential back.
  const credential = authorization?.trim().split(' ').at(-1);
  return excerpt(credential ? text.replaceAll(credential, '[hidden]') : text);
}
