import { formFor } from '../../../catalog/arguments/form-schema.ts';
import { validate } from '../../../catalog/arguments/validate.ts';
import { effectOf } from '../../../catalog/registry/effect.ts';
import { withDefaults } from '../../../catalog/registry/json-schema.ts';
import { callIn, faultOfTemplate, findTemplate, unknownSkill } from '../../../catalog/templates/catalog.ts';
import { references } from '../../../catalog/templates/expressions.ts';
import type { CallSpec, StepSpec } from '../../../catalog/templates/step-spec.ts';
import type { Template } from '../../../catalog/templates/template.ts';
import { messageOf } from '../../../errors.ts';
import { list, say } from '../../../language/line.ts';
import { promptMs } from '../../core.ts';
import { faultOfWaits, projectOf } from '../../decide/project.ts';
import { lastingEffects, undoSteps } from '../../decide/undo.ts';
import type { Engine } from '../../engine.ts';
import type { RunEvent } from '../../record/events.ts';
import { answeredValues, type Run, withAttachments } from '../../record/run.ts';
import { loadRun } from '../../record/run-log.ts';
import { sealLiterals, sealParameters } from '../../record/sealing.ts';
import { reasonNotToUndo } from '../../report/shortfalls.ts';
import { refusalOfTemplate } from '../../rights/offered.ts';
import { holdsSealed } from '../../secrets/sealed.ts';
import { deprecationNotes } from './deprecation.ts';
import { failure } from './failure.ts';
import { pin } from './pin.ts';
import { warmSteps } from './warm.ts';

/** Gives a run its steps, when they come from a template, a skill that was named, or the run that it undoes. */
export async function start(engine: Engine, run: Run): Promise<RunEvent[]> {
  const { ask, attachments } = run.request;
  if (run.wanted) return startProject(engine, run, run.wanted);
  if (ask.kind === 'undo') return startUndo(engine, ask.run);
  if (ask.kind !== 'skill') throw new Error('A request in words gets its steps from the planner.');

  const { registry } = engine.catalog();
  const manifest = registry.resolve(ask.skill)?.manifest;
  if (!manifest) return failure(unknownSkill(registry, ask.skill));
  const input = withAttachments(run, manifest.input, ask.input, attachments);
  const call: CallSpec = { kind: 'call', name: manifest.name, needs: [], skill: ask.skill, input, author: 'requester' };
  // An agent's arguments are a model's, whoever's model it is.
  if (run.request.via === 'mcp') call.modelWritten = Object.keys(input);
  const steps = [await pin(engine, run, call)];
  return [{ type: 'steps_added', steps }, ...(await deprecationNotes(engine, run, steps))];
}

async function startUndo(engine: Engine, targetId: string): Promise<RunEvent[]> {
  const target = await loadRun(engine.journal, targetId);
  const reason = target ? reasonNotToUndo(target) : say('run.unknown', { run: targetId });
  if (!target || reason) return failure(reason ?? '');
  const lasting = lastingEffects(target);
  return [
    { type: 'steps_added', steps: undoSteps(target, 'undo') },
    ...(lasting.length > 0 ? [{ type: 'left_standing', steps: lasting } as const] : []),
  ];
}

async function startProject(engine: Engine, run: Run, wanted: NonNullable<Run['wanted']>): Promise<RunEvent[]> {
  const catalog = engine.catalog();
  const template = wanted.definition ?? findTemplate(catalog, wanted.template);
  const [policy, asker] = await Promise.all([engine.policy(), engine.gate.asker(run.request)]);
  const fault =
    (wanted.definition ? undefined : faultOfTemplate(catalog, wanted.template)) ??
    (template && refusalOfTemplate(catalog, policy, asker, template));
  if (!template || fault) return failure(fault ?? '');

  const { parameters } = template;
  const given = {
    ...withAttachments(run, parameters, wanted.input, run.request.attachments),
    ...answeredValues(run, undefined),
  };
  const values = withDefaults(parameters, given);
  const faults = validate(parameters, values).filter(({ field }) => !holdsSealed(values[field]));
  if (faults.length > 0) {
    const canAsk = run.request.ask.kind === 'text' && !answeredValues(run, undefined);
    if (!canAsk)
      return failure(
        list(
          'sentences',
          faults.map(({ message }) => message),
        ),
      );
    const missing = [...new Set(faults.map(({ field }) => field))];
    const text = say('ask.needs', { name: template.name, fields: list('and', missing) });
    const expiresAt = engine.now() + promptMs(engine);
    return [{ type: 'prompted', kind: 'question', text, fields: formFor(parameters, missing), expiresAt }];
  }

  const { name } = template;
  const steps = await Promise.all(
    sealLiterals(engine, run.request.user, template.steps).map((spec) => pinStep(engine, run, template, spec)),
  );
  const clash = steps.find((step) => run.steps.has(step.name));
  if (clash) return failure(say('start.stepClash', { step: clash.name, template: name }));
  const notes = await deprecationNotes(engine, run, steps);
  try {
    const project = projectOf(run, template, values);
    const badWait = faultOfWaits(run, template, project.values);
    if (badWait) return failure(badWait);
    if (project.lock === '') return failure(say('start.emptyLock', { template: name }));
    warmSteps(engine, run, steps);
    return [
      { type: 'project_started', ...project, values: sealParameters(engine, run.request.user, name, project.values) },
      { type: 'steps_added', steps },
      ...notes,
    ];
  } catch (error) {
    return failure(say('start.badVariables', { template: name, reason: messageOf(error) }));
  }
}

async function pinStep(engine: Engine, run: Run, template: Template, spec: StepSpec): Promise<StepSpec> {
  // When a model started the template, its parameters are the model's too, and so is all that may derive from them.
  const byModel = run.rounds.at(-1)?.by === 'model' || run.request.via === 'mcp';
  const isModels = byModel && Object.keys(template.parameters.properties ?? {}).length > 0;
  const derives = (value: unknown): boolean => isModels && references(value).some(([root]) => root !== 'run');
  const step = spec.kind === 'ask' && derives(spec.to) ? { ...spec, isModelsChoice: true } : spec;
  const written = callIn(spec);
  if (!written) return step;

  const call = { ...(await pin(engine, run, written)), templates: [template.name, ...(written.templates ?? [])] };
  const names = Object.keys(call.input).filter((name) => derives(call.input[name]));
  if (names.length > 0) call.modelWritten = [...new Set([...(call.modelWritten ?? []), ...names])];
  if (step.kind !== 'each') return step.kind === 'ask' ? { ...step, call } : call;
  const manifest = engine.catalog().registry.resolve(call.skill)?.manifest;
  return { ...step, call, effect: manifest && effectOf(manifest, call.input) };
}
