import type { Problem } from '../catalog/arguments/validate.ts';
import type { Input } from '../catalog/registry/json-schema.ts';
import type { Reference } from '../catalog/templates/step-spec.ts';
import { filesIn } from '../store/files/run-files.ts';
import { Marks } from './blanks.ts';
import { BY_NAME, withModelFiles } from './call-files.ts';
import { type Draft, draftCall } from './draft.ts';
import { AFTER } from './names.ts';
import type { Nomination, Tool } from './planner.ts';
import { BadCall, keysOf, mapReferences, valueAt } from './references.ts';
import type { Planning } from './transcript.ts';

export interface ModelDraft extends Draft {
  usesPrivate: boolean;
}

/**
 * Turns the model's arguments into literal input. `planned` are the calls before it in the same reply, whose results
 * it may use. Throws a `BadCall` for a reference that leads nowhere.
 */
export function draftModelCall(planning: Planning, tool: Tool, given: Input, planned: Nomination[]): ModelDraft {
  const { brief, known } = planning;
  const { [AFTER]: after, ...written } = given;
  // A file's id is all that it takes to read the file, so the model may never spell one out.
  if (filesIn(written).length > 0) throw new BadCall(BY_NAME);
  const references: Reference[] = [];
  const marks = new Marks();
  const raw = mapReferences(written, ({ step, path }, text) => {
    const awaited = plannedAs(planning, step, planned);
    if (!awaited && !known.results.has(step) && brief.text.includes(text)) return text;
    references.push({ step: awaited?.step ?? step, path });
    if (awaited) checkField(brief.tools.get(awaited.tool), { step, path });
    return awaited ? marks.for({ step: awaited.step, path }) : valueAt(known.results, step, path);
  });
  const read = new Set(references.map(({ step }) => step));
  const withFiles = (input: Input, problems: Problem[]): Input =>
    withModelFiles(brief, tool, input, { known, problems, marks });
  const draft = draftCall(brief, tool, raw as Input, withFiles, (value) => marks.areIn(value));

  // Repair can turn text into an object, which might pass for a file.
  const real = new Set([...known.files.values(), ...filesIn([...known.results.values()])].map(({ id }) => id));
  const used = new Set(filesIn(draft.input).map(({ id }) => id));
  if ([...used].some((id) => !real.has(id))) throw new BadCall(BY_NAME);
  const ended = Object.entries(brief.results)
    .filter(([step, { output }]) => read.has(step) || filesIn(output).some(({ id }) => used.has(id)))
    .map(([step]) => step);
  const awaited = [...marks.references.map(({ step }) => step), ...stepsNamed(planning, after, planned)];
  return {
    ...draft,
    ...(marks.references.length > 0 && marks.settle(tool.input, draft.input)),
    references: references.length > 0 ? references : undefined,
    needs: [...new Set([...ended, ...awaited])],
    usesPrivate: [...read].some((step) => isPrivate(planning, step, planned)),
  };
}

/** A model may also call a step by its function, or by the name that it had when it was last tried. */
function plannedAs({ known, names }: Planning, name: string, planned: Nomination[]): Nomination | undefined {
  if (known.results.get(name)?.status === 'completed') return undefined;
  const tool = known.results.get(name)?.skill ?? names.find(name)?.id;
  const [alike, rival] = planned.filter((it) => it.tool === tool);
  return planned.find(({ step }) => step === name) ?? (rival ? undefined : alike);
}

function stepsNamed(planning: Planning, after: unknown, planned: Nomination[]): string[] {
  return [after || []].flat().flatMap((name) => {
    const step = plannedAs(planning, String(name), planned)?.step;
    if (!step) valueAt(planning.known.results, String(name), '');
    return step ?? [];
  });
}

/** What is approved should be able to run, so a field that the skill never returns is refused now. */
function checkField(tool: Tool | undefined, { step, path }: Reference): void {
  const [field] = keysOf(path);
  const fields = Object.keys(tool?.output?.properties ?? {});
  if (field === undefined || fields.length === 0 || fields.includes(field)) return;
  throw new BadCall(`The output of ${step} will have no "${field}". It has ${fields.join(', ')}.`);
}

function isPrivate({ brief, known, transcript }: Planning, step: string, planned: Nomination[]): boolean {
  const tool = brief.tools.get(planned.find((it) => it.step === step)?.tool ?? '');
  return Boolean(known.results.get(step)?.private || tool?.private_output) || transcript.derived.includes(step);
}
