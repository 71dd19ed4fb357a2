import { createHash } from 'node:crypto';
import { type Storage, z } from 'skillhand/skill';

export const changeId = z
  .string()
  .regex(/^[0-9a-f]{64}$/)
  .describe('Identifies this change, for an undo.');

/** Each state is recorded before the work that follows it, so that a repeated call can finish what a crash left. */
const changeSchema = z.object({
  version: z.literal(1),
  id: changeId,
  path: z.string(),
  state: z.enum(['applying', 'applied', 'undoing', 'undone']),
  /** Hashes of the contents. Null means that there is no file. */
  before: z.string().nullable(),
  after: z.string().nullable(),
  /** The change to this path that came before. */
  previous: z.string().nullable(),
  /** Who made it, in which run, and the path that they gave. Release 0.1.0 recorded none of these. */
  by: z.string().optional(),
  run: z.string().optional(),
  asked: z.string().optional(),
});

export type Change = z.output<typeof changeSchema>;

export async function loadChange(storage: Storage, id: string): Promise<Change | undefined> {
  const bytes = await storage.get(`v1/changes/${id}`);
  return bytes && changeSchema.parse(JSON.parse(bytes.toString()));
}

export async function saveChange(storage: Storage, change: Change): Promise<Change> {
  await storage.put(`v1/changes/${change.id}`, JSON.stringify(change));
  return change;
}

export async function latestChange(storage: Storage, path: string): Promise<string | null> {
  return (await storage.get(latestKey(path)))?.toString() ?? null;
}

export function latestKey(path: string): string {
  return `v1/latest/${sha256(path)}`;
}

/** The bot erases what lies under `v1/kept/RUN/` with that run, or after 30 days. */
export function keptKey({ id, run }: Pick<Change, 'id' | 'run'>): string {
  return run ? `v1/kept/${run}/${id}` : `v1/kept/${id}`;
}

export function hashOf(contents: Buffer | undefined): string | null {
  return contents ? sha256(contents) : null;
}

export function sha256(contents: Buffer | string): string {
  return createHash('sha256').update(contents).digest('hex');
}
