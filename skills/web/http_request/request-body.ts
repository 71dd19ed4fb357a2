import { fileBody, multipartBody } from 'skillhand/http';
import { type Call, type FileRef, SkillError } from 'skillhand/skill';
import type { Input } from './skill.ts';

export async function requestBody(input: Input, call: Call): Promise<Blob | undefined> {
  const { method, body, files = [], fields, file_field: field = 'file' } = input;
  const isUpload = files.length > 0 || fields !== undefined;
  if ((method === 'GET' || method === 'HEAD') && (isUpload || body !== undefined)) {
    throw new SkillError(400, `A ${method} has no body and sends no files. Use POST or PUT, or leave them out.`);
  }
  if (!isUpload) {
    if (body === undefined) return undefined;
    return new Blob([body], { type: parseJson(body) === undefined ? 'text/plain; charset=utf-8' : 'application/json' });
  }
  if (body !== undefined) throw new SkillError(400, 'A request has one body. Send text beside files in `fields`.');

  const lone = files.length === 1 && !fields && !input.file_field ? files[0] : undefined;
  if ((input.send_as ?? (lone && method === 'PUT' ? 'body' : 'multipart')) === 'multipart') {
    return multipartBody(
      [...Object.entries(fields ?? {}), ...files.map((file): [string, FileRef] => [field, file])],
      call,
    );
  }
  if (!lone) throw new SkillError(400, 'Only one file, with no fields, can be the body. Set send_as to multipart.');
  return fileBody(lone, call);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
