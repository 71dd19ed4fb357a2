import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { Skill } from '../../catalog/registry/registry.ts';
import { permissionOf } from '../../engine/rights/rights.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { decodeText } from '../../skill-api/text.ts';

const FORMAT_VERSION = 1;

const names = z.array(z.string());
const entrySchema = z.object({
  id: z.string(),
  version: z.string(),
  /** A skill that is built into the bot acts with the bot's own rights. */
  built_in: z.boolean(),
  effect: z.string(),
  permission: z.string(),
  network: z.string(),
  secrets: names,
  env: names,
  storage: z.string().nullable(),
  shared_knowledge: z.boolean().optional(),
  embeddings: z.boolean().optional(),
  connection: z.string().optional(),
  iam: z.array(z.object({ actions: names, resources: names })),
});
const reportSchema = z.object({ version: z.literal(FORMAT_VERSION), skills: z.array(entrySchema) });

export type Entry = z.output<typeof entrySchema>;
export type Report = z.output<typeof reportSchema>;

/** From the manifests alone, so that it is the same on any machine, whichever skills are off there. */
export function reportOf(skills: Skill[]): Report {
  const entries = skills.map(({ manifest, source }): Entry => {
    const { id, version, effect, uses } = manifest;
    const { network, secrets, env, storage = null, shared_knowledge, embeddings, connection, iam } = uses;
    const permission = permissionOf(manifest);
    const reach = { network, secrets, env, storage, shared_knowledge, embeddings, connection, iam };
    return { id, version, built_in: source.kind === 'builtin', effect, permission, ...reach };
  });
  const order = ({ id, version }: Entry): string => `${id} ${version}`;
  return { version: FORMAT_VERSION, skills: entries.sort((a, b) => (order(a) < order(b) ? -1 : 1)) };
}

/** One line for each thing that the skill can reach. */
export function reachOf(entry: Entry): string[] {
  const { id, built_in, network, secrets, env, storage, shared_knowledge, embeddings, connection, iam } = entry;
  const [domain] = id.split('.');
  return [
    ...(built_in ? ["the bot's own rights"] : []),
    ...(network === 'none' ? [] : [`network: ${network}`]),
    ...secrets.map((name) => `secret: ${name}`),
    ...(connection ? [`the requester's account: ${connection}`] : []),
    ...env.map((name) => `setting: ${name}`),
    ...(storage ? [`storage: read ${domain}`] : []),
    ...(storage === 'write' ? [`storage: write ${domain}`] : []),
    ...(shared_knowledge ? ['storage: read the knowledge that channels share'] : []),
    ...(embeddings ? ["the bot's embedder"] : []),
    ...iam.flatMap(({ actions, resources }) =>
      actions.flatMap((action) => resources.map((resource) => `IAM: ${action} on ${resource}`)),
    ),
  ];
}

export async function readReport(file: string): Promise<Report> {
  const fix = `Make one with \`skillhand permissions --json > FILE\`.`;
  let given: { version?: unknown } | null;
  try {
    given = JSON.parse(await decodeText(await readFile(file), 'It'));
  } catch (error) {
    throw new UsageError(`${file} cannot be read as a report: ${messageOf(error)}. ${fix}`);
  }
  if (typeof given?.version === 'number' && given.version > FORMAT_VERSION) {
    throw new UsageError(`${file} has format ${given.version}, which is newer than this Skillhand. Upgrade Skillhand.`);
  }
  const { data } = reportSchema.safeParse(given);
  if (!data) throw new UsageError(`${file} is not a permissions report. ${fix}`);
  return data;
}
