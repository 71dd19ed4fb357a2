import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { JsonSchema } from '../../catalog/registry/json-schema.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { isRecord } from '../../is-record.ts';
import { SkillError } from '../../skill-api/define-skill.ts';
import { readText } from '../../skill-api/text.ts';
import type { Routable } from './router.ts';

const texts = z.array(z.string()).optional();

const catalogSchema = z.array(
  z.object({
    name: z.string().min(1),
    description: z.string(),
    domain: z.string().optional(),
    parameters: z.custom<JsonSchema>(isRecord, 'must be a JSON Schema').optional(),
    not_for: z.string().optional(),
    examples: texts,
    keywords: texts,
    tags: texts,
  }),
);

const querySchema = z.looseObject({ text: z.string() });

/** Reads `[{name, description, domain?, parameters?, examples?}]`. Each name becomes an id, unchanged. */
export async function readCatalog(path: string): Promise<Routable[]> {
  const entries = parse(await readJsonText(path), catalogSchema, path, '[{"name": "...", "description": "..."}]');
  const seen = new Set<string>();
  return entries.map(({ name, parameters, ...rest }) => {
    if (seen.has(name)) throw new UsageError(`${path}: two skills are named "${name}". Rename or remove one.`);
    seen.add(name);
    return { id: name, input: parameters, ...rest };
  });
}

/** Reads one `{text}` a line. Further fields, such as labels, are passed on unchecked. */
export async function readQueries(path: string): Promise<z.output<typeof querySchema>[]> {
  const lines = (await readJsonText(path)).split(/\r\n?|\n/);
  return lines.flatMap((line, index) =>
    line.trim() ? [parse(line, querySchema, `${path}:${index + 1}`, '{"text": "..."} on each line')] : [],
  );
}

/** JSON is always UTF-8, so nothing is detected. */
async function readJsonText(path: string): Promise<string> {
  try {
    return (await readText(await readFile(path), { encoding: 'utf-8' })).text;
  } catch (error) {
    const cause = error instanceof SkillError ? 'it is in another encoding' : messageOf(error);
    throw new UsageError(`Cannot read ${path}: ${cause}. Give the path of a UTF-8 file.`);
  }
}

function parse<T>(json: string, schema: z.ZodType<T>, place: string, shape: string): T {
  try {
    return schema.parse(JSON.parse(json));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const cause = issue ? [z.core.toDotPath(issue.path), issue.message].filter(Boolean).join(': ') : messageOf(error);
    throw new UsageError(`${place}: ${cause}. Write ${shape}.`);
  }
}
