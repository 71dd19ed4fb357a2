import { callsOf, findTemplate } from '../../../catalog/templates/catalog.ts';
import type { StepSpec } from '../../../catalog/templates/step-spec.ts';
import type { Template } from '../../../catalog/templates/template.ts';
import { say, type Words } from '../../../language/line.ts';
import type { Engine } from '../../engine.ts';
import type { RunEvent } from '../../record/events.ts';
import { notify } from '../../record/own-run.ts';
import type { Run } from '../../record/run.ts';
import { versionedId } from '../../rights/consent.ts';

/** A note for each deprecated version that these steps call. The owner of the run's template is told once for each. */
export async function deprecationNotes(engine: Engine, run: Run, steps: StepSpec[]): Promise<RunEvent[]> {
  const catalog = engine.catalog();
  const template = run.wanted && findTemplate(catalog, run.wanted.template);
  const manifests = new Set(callsOf({ steps }).flatMap(({ skill }) => catalog.registry.resolve(skill)?.manifest ?? []));

  const notes: RunEvent[] = [];
  for (const manifest of [...manifests].filter(({ deprecated }) => deprecated !== undefined)) {
    const note = say('note.deprecated', { skill: versionedId(manifest), advice: manifest.deprecated ?? '' });
    if (template) await tellOwner(engine, template, versionedId(manifest), note);
    notes.push({ type: 'noted', note });
  }
  return notes;
}

async function tellOwner(engine: Engine, { name, owner }: Template, skill: string, note: Words): Promise<void> {
  const cause = [name, skill, owner ?? ''];
  if (!owner || (await engine.state.get('warned', cause.join('#')))) return;
  const text = say('notice.deprecated', { name, note });
  await notify(engine, ['deprecation', ...cause], owner, text);
  await engine.state.put('warned', cause.join('#'), true);
}
