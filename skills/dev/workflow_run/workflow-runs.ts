import { type Call, SkillError, z } from 'skillhand/skill';
import type { Repository } from '../_shared/github.ts';

const dispatched = z.object({ workflow_run_id: z.int(), html_url: z.string() });
const workflowRun = z.object({
  id: z.int(),
  html_url: z.string(),
  head_sha: z.string(),
  status: z.string(),
  conclusion: z.string().nullable(),
});

export type WorkflowRun = z.output<typeof workflowRun>;

export interface Dispatch {
  workflow: string;
  ref?: string | undefined;
  inputs?: Record<string, string | number | boolean> | undefined;
}

export async function checkExists(repository: Repository, workflow: string): Promise<void> {
  await repository.request('GET', `/actions/workflows/${workflow}`).catch((error: unknown) => {
    if (!(error instanceof SkillError) || error.code !== 404) throw error;
    throw new SkillError(404, `${repository.credential} finds no workflow named ${workflow} in ${repository.name}.`);
  });
}

export async function startRun(repository: Repository, dispatch: Dispatch): Promise<{ id: number; url: string }> {
  const ref = dispatch.ref ?? (await defaultBranch(repository));
  const inputs = Object.fromEntries(Object.entries(dispatch.inputs ?? {}).map(([name, value]) => [name, `${value}`]));
  const path = `/actions/workflows/${dispatch.workflow}/dispatches`;
  const { data } = dispatched.safeParse(
    await repository.request('POST', path, { ref, inputs, return_run_details: true }),
  );
  // Guessing the run from a list could report someone else's deploy as this one.
  if (!data) throw new Error(`GitHub started ${dispatch.workflow} but did not name the run. Check ${repository.name}.`);
  return { id: data.workflow_run_id, url: data.html_url };
}

/** Undefined while GitHub cannot be asked, which says nothing about the run. */
export async function readRun(repository: Repository, id: number): Promise<WorkflowRun | undefined> {
  try {
    return workflowRun.parse(await repository.request('GET', `/actions/runs/${id}`));
  } catch (error) {
    if (!(error instanceof SkillError)) throw error;
    if (error.code === 429 || error.code >= 500) return undefined;
    throw new Error(`Run ${id} in ${repository.name} was started, but can no longer be followed. ${error.message}`);
  }
}

/** The id of the run that undoes another. It is remembered, so that asking again starts no second rollback. */
export async function undoRunId(
  repository: Repository,
  undoneId: number,
  dispatch: Dispatch,
  call: Call,
): Promise<number> {
  const key = undoKey(repository, undoneId);
  const remembered = await call.storage.get(key);
  if (remembered) return Number(remembered.toString());
  const { id } = await startRun(repository, dispatch);
  await call.storage.put(key, String(id)).catch((cause: unknown) => {
    throw new Error(`Started ${dispatch.workflow} as run ${id}, but could not record that.`, { cause });
  });
  return id;
}

/** Lets a rollback that failed be tried again. */
export function forgetUndoRun(repository: Repository, undoneId: number, call: Call): Promise<void> {
  return call.storage.delete(undoKey(repository, undoneId));
}

export function outcome(workflow: string, run: WorkflowRun): string {
  return `${workflow} ended with "${run.conclusion}": ${run.html_url}`;
}

function undoKey(repository: Repository, undoneId: number): string {
  return `undo-runs/v1/${repository.name}/${undoneId}`;
}

async function defaultBranch(repository: Repository): Promise<string> {
  return z.object({ default_branch: z.string() }).parse(await repository.request('GET', '')).default_branch;
}
