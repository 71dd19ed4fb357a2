/** The operations for whoever writes templates: to keep a run as one, and to see what one would do. */
import type { Input } from '../catalog/registry/json-schema.ts';
import { faultOfTemplate, findTemplate } from '../catalog/templates/catalog.ts';
import { placeOf } from '../engine/record/notices.ts';
import type { Thread } from '../engine/record/threads.ts';
import { peopleNamed } from '../engine/report/approvers.ts';
import { fillForm } from '../engine/steer/form.ts';
import { type DryRun, dryRunOf } from '../engine/work/dry-run.ts';
import { UsageError } from '../errors.ts';
import { list, say } from '../language/line.ts';
import { type Acting, type Actor, rightsOf, visibleRun } from './actor.ts';
import type { GivenFile } from './starting.ts';

export interface SavedRun {
  name: string;
  /** The template's file. */
  text: string;
  /** The parameters that have no default, and so must be given each time. */
  required: string[];
  /** Where the run answered. */
  place: Thread;
}

export async function save(acting: Acting, id: string, wanted?: string): Promise<SavedRun> {
  const { run } = await visibleRun(acting, id);
  const catalog = acting.core.catalog();
  const name = wanted ?? `request_${id.slice(1, 7)}`;
  if (run.outcome?.status !== 'completed') throw new UsageError(say('save.notCompleted', { run: id }));
  if (!/^[A-Za-z][\w-]{0,63}$/.test(name)) throw new UsageError(say('save.badName', { name }));
  if (findTemplate(catalog, name)) throw new UsageError(say('save.nameTaken', { name }));
  // The compiler is no part of an ordinary request's cold start.
  const { writeTemplate } = await import('./saving/write-template.ts');
  const { text, template } = writeTemplate(run, catalog, name);
  return { name, text, required: template.parameters.required ?? [], place: placeOf(run) };
}

/** Only the operator may ask how it would go for somebody else, or somewhere else. */
export async function dryRun(
  { core, actor }: Acting,
  name: string,
  given: { values: Input; files?: GivenFile[] },
  { user = actor.user, channel = actor.channel }: Partial<Pick<Actor, 'user' | 'channel'>> = {},
): Promise<DryRun> {
  const { policy, asker } = await rightsOf({ core, actor: actor.via === 'cli' ? { ...actor, user, channel } : actor });
  const template = findTemplate(core.catalog(), name);
  if (!template) throw new UsageError(faultOfTemplate(core.catalog(), name) ?? '');
  const attachments = (given.files ?? []).map((it) =>
    'file' in it ? it : { file: { remote: '', name: it.name }, parameter: it.parameter },
  );
  const filled = fillForm(
    core,
    '',
    asker.person.timezone,
    { input: template.parameters },
    { values: given.values, attachments },
  );
  const faults = Object.values(filled.errors);
  if (faults.length > 0) throw new UsageError(list('lines', faults));
  const dry = dryRunOf(core, { policy, asker, template, ...filled });
  for (const step of dry.steps.filter(
    ({ skill, input, unknown }) => skill === 'ask' && input.to && !unknown.includes('to'),
  )) {
    const party = [step.input.to].flat(2).map(String);
    // Without a Slack token there is no telling.
    const found = await peopleNamed(core, asker.channel.id, party).catch(() => undefined);
    if (found && found.present.length + found.absent.length === 0)
      step.refusal = say('ask.nobodyAble', { party: list('or', party) });
  }
  return dry;
}
