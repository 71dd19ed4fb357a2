import type { z } from 'zod';
import { declarationSchema } from '../../skill-api/declaration.ts';
import { expandFiles } from './file-shorthand.ts';
import type { Manifest } from './manifest.ts';
import { checkManifest } from './manifest-checks.ts';
import { ManifestError } from './manifest-error.ts';
import { nearest } from './nearest.ts';

const FOLDER_NAME = /^[a-z][a-z0-9_]*$/;

/** Validates a declaration and fills in its defaults. Throws a `ManifestError` for the first fault. */
export function toManifest(domain: string, name: string, declaration: unknown): Manifest {
  const manifest = parseManifest(domain, name, declaration);
  checkManifest(manifest);
  return manifest;
}

/** The same without the rules that span fields. It is for the built-in skills, which a test holds to those. */
export function parseManifest(domain: string, name: string, declaration: unknown): Manifest {
  for (const [field, value] of Object.entries({ domain, name })) {
    if (FOLDER_NAME.test(value)) continue;
    const rule = 'lower-case letters, digits and underscores, starting with a letter';
    throw new ManifestError(field, `"${value}" is not a valid ${field}. Rename the folder, using ${rule}.`);
  }
  const parsed = declarationSchema.safeParse(declaration, { reportInput: true });
  if (!parsed.success) throw explain(parsed.error.issues);

  return {
    id: `${domain}.${name}`,
    domain,
    name,
    ...parsed.data,
    display_name: parsed.data.display_name ?? name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' '),
    input: expandFiles(parsed.data.input),
    output: expandFiles(parsed.data.output),
  };
}

const fields: Record<string, z.ZodType> = declarationSchema.shape;
const usesFields = declarationSchema.shape.uses.unwrap().shape;

/** A mistyped key comes first, since it is often the reason why another field is missing. */
function explain(issues: z.core.$ZodIssue[]): ManifestError {
  const unknown = issues.find((issue) => issue.code === 'unrecognized_keys');
  if (unknown && unknown.path.length < 2) {
    const [key = ''] = unknown.keys;
    const [meant] = nearest(key, Object.keys(unknown.path.length === 0 ? fields : usesFields));
    const fix = `is not a known field. Remove it, or correct it${meant ? `: the nearest is ${meant}` : ''}.`;
    return new ManifestError([...unknown.path, key].join('.'), fix);
  }
  const [issue] = issues;
  const field = issue?.path.join('.') || 'manifest';
  const choices = issue?.code === 'invalid_value' ? ` Give one of: ${issue.values.join(', ')}.` : '';
  const fault = issue?.input === undefined ? `is required.${choices}` : `${issue.message}.`;
  return new ManifestError(field, `${fault} ${fields[field]?.description ?? ''}`.trim());
}
