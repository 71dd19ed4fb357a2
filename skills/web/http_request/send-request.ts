import type { HttpResponse } from 'skillhand/http';
import {
  ALLOWED_PRIVATE_HOSTS,
  failureFor,
  isAttachment,
  isFailure,
  isText,
  mediaTypeOf,
  saveAnswer,
  sendGuarded,
  statusLine,
} from 'skillhand/http';
import { type Call, type Done, excerpt, listIn, SkillError } from 'skillhand/skill';
import { sizeOf } from '../../_shared/wording.ts';
import { MAX_TEXT_LENGTH, responseText } from '../_shared/response-text.ts';
import { parseJson, requestBody } from './request-body.ts';
import { requestHeaders, splitUserInfo } from './request-headers.ts';
import type { Input, Output } from './skill.ts';

const MAX_ANSWER_BYTES = 10_000_000;

export async function sendRequest(input: Input, call: Call): Promise<Done<Output>> {
  const { method, files = [] } = input;
  const writes = method !== 'GET' && method !== 'HEAD';
  const { url, basic } = splitUserInfo(input.url);
  const body = await requestBody(input, call);
  const request = {
    url,
    method,
    body,
    writes,
    headers: { ...basic, ...requestHeaders(input, body) },
    signal: call.signal,
  };
  const response = await sendGuarded(request, listIn(call.setting(ALLOWED_PRIVATE_HOSTS)));
  const { status, headers } = response;
  const line = statusLine(response, method);
  if (isFailure(status, writes)) {
    throw failureFor(status, writes, `${line} ${await explanation(response, input, call)}`.trim());
  }
  const names = files.map(({ name, size }) => `${name} (${sizeOf(size)})`).join(', ');
  const summary = names ? `Sent ${excerpt(names)}. ${line}` : line;

  const data = {
    url: response.url.href,
    status,
    content_type: mediaTypeOf(response).essence,
    location: headers.location,
  };
  try {
    const content = await contentOf(response, input, call);
    const note = content.file ? ` The body is in ${content.file.name}.` : '';
    return { message: summary + note, data: { ...data, ...content } };
  } catch (error) {
    if (!writes || !(error instanceof SkillError)) throw error;
    return { message: `${summary} ${error.message}`, data };
  }
}

async function contentOf(
  response: HttpResponse,
  { encoding }: Input,
  call: Call,
): Promise<Pick<Output, 'text' | 'json' | 'file'>> {
  const type = mediaTypeOf(response);
  if (!isText(type)) return { file: await saveAnswer(response, call) };
  const bytes = await response.read(MAX_ANSWER_BYTES);
  if (bytes.length === 0) return {};
  const text = await responseText(bytes, response, call, encoding);
  if (text.length > MAX_TEXT_LENGTH) return { file: await saveAnswer(response, call, bytes) };
  const file = isAttachment(response) ? await saveAnswer(response, call, bytes) : undefined;
  return { text, json: type.subtype.endsWith('json') ? parseJson(text) : undefined, file };
}

async function explanation(response: HttpResponse, { authorization, encoding }: Input, call: Call): Promise<string> {
  const type = mediaTypeOf(response);
  const bytes = await response.read(MAX_TEXT_LENGTH).catch(() => Buffer.alloc(0));
  const { location } = response.headers;
  const said =
    isText(type) && type.subtype !== 'html' ? await responseText(bytes, response, call, encoding).catch(() => '') : '';
  const text = location ? `It points to ${location}` : said;
  // Some APIs quote a rejected credential back.
  const credential = authorization?.trim().split(' ').at(-1);
  return excerpt(credential ? text.replaceAll(credential, '[hidden]') : text);
}
