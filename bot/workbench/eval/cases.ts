import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { UsageError } from '../../errors.ts';
import { readQueries } from '../../planner/router/suite-files.ts';

const caseSchema = z.object({
  text: z.string(),
  /** All of these are needed. None means that the request is out of scope. */
  skills: z.array(z.string()),
  /** The acceptable values of each parameter. Null means that it may be omitted. */
  params: z.record(z.string(), z.array(z.unknown())).optional(),
  /** The names of attached files. */
  files: z.array(z.string()).optional(),
});

/** A labelled request. */
export type Case = z.output<typeof caseSchema>;

const SHAPE = '{"text": "...", "skills": ["domain.name"], "params": {"limit": [10, null]}}';

/** Reads one case a line. In a skill's own file, `skills` defaults to that skill. */
export async function readCases(path: string, ids: Set<string>, owner?: string): Promise<Case[]> {
  return (await readQueries(path)).map((line) => {
    const place = `${path}, at ${JSON.stringify(line.text.slice(0, 60))}`;
    const { data, error } = caseSchema.safeParse({ skills: owner && [owner], ...line });
    if (!data)
      throw new UsageError(`${place}: ${error.issues[0]?.path.join('.')} is missing or wrong. Write ${SHAPE}.`);
    const stranger = data.skills.find((id) => !ids.has(id));
    if (stranger)
      throw new UsageError(`${place}: there is no skill ${stranger}. Correct the label, or remove the line.`);
    return data;
  });
}

/** The cases in the `evals.jsonl` of each skill that has one. */
export async function readSkillCases(folders: Record<string, string>, ids: Set<string>): Promise<Case[]> {
  const files = Object.entries(folders)
    .map(([id, folder]) => ({ id, path: join(folder, 'evals.jsonl') }))
    .filter(({ path }) => existsSync(path));
  return (await Promise.all(files.map(({ id, path }) => readCases(path, ids, id)))).flat();
}

/** The same cases on every run and in any order, so that two samples can be compared. */
export function sampleOf(cases: Case[], size: number): Case[] {
  const keyed = cases.map((it) => ({ it, key: createHash('sha256').update(it.text).digest('hex') }));
  keyed.sort((a, b) => a.key.localeCompare(b.key));
  return keyed.slice(0, size).map(({ it }) => it);
}
