import { fileArity } from '../../catalog/registry/json-schema.ts';
import { findTemplate } from '../../catalog/templates/catalog.ts';
import type { Template } from '../../catalog/templates/template.ts';
import type { Core } from '../../engine/core.ts';
import type { Run } from '../../engine/record/run.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import { UsageError } from '../../errors.ts';
import { say } from '../../language/line.ts';
import { ownCalls } from './as-template.ts';
import { writeTemplate } from './write-template.ts';

/** The shipped template that makes a schedule out of plain words. */
const RECURRING = 'recurring';

/** What "this" is in "do this every Monday": what the asking run has itself done, or else its thread's latest run. */
export async function requestBefore(core: Core, id: string): Promise<string> {
  const run = await loadRun(core.journal, id);
  if (run && ownCalls(run).length > 0) return id;
  for (const earlier of run?.admission?.history.toReversed() ?? []) {
    const { steps, project } = (await loadRun(core.journal, earlier)) ?? {};
    if (steps?.size && project?.template !== RECURRING) return earlier;
  }
  throw new UsageError(say('repeat.nothing'));
}

/** A run that worked, as a template with the values to give it. Nothing in it may have been meant for that time alone. */
export async function toRepeat(
  core: Core,
  id: string,
  channel: string,
): Promise<{ template: Template; parameters: Record<string, unknown>; isOwn: boolean }> {
  const run = await loadRun(core.journal, id);
  if (run?.request.channel !== channel) throw new UsageError(say('repeat.nothing'));
  const isAsking = run.project?.template === RECURRING;
  if (!isAsking && run.outcome?.status !== 'completed') throw new UsageError(say('save.notCompleted', { run: id }));

  const { template } = writeTemplate(run, core.catalog(), `request_${id.slice(1, 7)}`, !isAsking);
  const fields = Object.entries(template.parameters.properties ?? {});
  for (const [name, field] of fields) {
    const isNeeded = template.parameters.required?.includes(name) && !fileArity(field) && !field.writeOnly;
    if (isNeeded) throw new UsageError(say('repeat.worded', { name, run: id }));
    if (isUntypedDate(run, field.default)) throw new UsageError(say('repeat.dated', { name, run: id }));
  }
  const parameters = Object.fromEntries(
    fields.flatMap(([name, it]) => (it.default === undefined ? [] : [[name, it.default]])),
  );
  const original = ownCalls(run).length === 0 && findTemplate(core.catalog(), run.project?.template ?? '');
  return { template: original || template, parameters, isOwn: !original };
}

/** "Last week" was read as dates, which would be wrong from the second run on. */
function isUntypedDate({ request: { ask } }: Run, value: unknown): boolean {
  const dates = JSON.stringify(value ?? '').match(/\b\d{4}-\d\d(-\d\d)?/g) ?? [];
  return dates.some((date) => ask.kind !== 'text' || !ask.text.includes(date));
}
