import type { Call } from '../../../skill-api/define-skill.ts';
import { fileBody, multipartBody } from '../../../skill-api/http/upload.ts';
import type { FileRef } from '../../../skill-api/protocol.ts';
import type { RequestFields } from '../fields.ts';
import { soleReference } from '../placeholders.ts';
import { fillValue, type Scope, textOf } from './scope.ts';

/** The body of a request that sends files. `files` names the parameters that are files. */
export async function bindUpload(
  { body, multipart }: RequestFields,
  files: string[],
  scope: Scope,
  call: Call,
): Promise<Blob | undefined> {
  const isFile = (template: unknown): boolean => files.includes(soleReference(String(template)) ?? '');
  if (typeof body === 'string' && isFile(body)) {
    const file = fillValue(body, scope) as FileRef | undefined;
    return file && fileBody(file, call);
  }
  if (!multipart) return undefined;
  const fields = Object.entries(multipart).flatMap(([name, templates]) =>
    [templates].flat().flatMap((template) => {
      const values = [fillValue(template, scope)].flat().filter((value) => value !== undefined && value !== null);
      return values.map((value): [string, string | FileRef] => [
        name,
        isFile(template) ? (value as FileRef) : textOf(value, name),
      ]);
    }),
  );
  return multipartBody(fields, call);
}
