import type { Catalog } from '../../catalog/templates/catalog.ts';
import { findTemplate } from '../../catalog/templates/catalog.ts';
import { referencedSteps } from '../../catalog/templates/expressions.ts';
import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import type { Run, Step } from '../../engine/record/run.ts';
import { referredBy } from './origins.ts';

import { type Draft, saveInput } from './saved-input.ts';

/** The calls that the planner or the requester chose, as against a template's. */
export function ownCalls(run: Run): Step[] {
  const isOwn = ({ spec }: Step): boolean => spec.kind === 'call' && spec.author !== 'template' && !spec.undoes;
  return [...run.steps.values()].filter((step) => isOwn(step) && step.phase === 'completed');
}

/** A run's steps, with its values as parameters and its data flow as references. A template in it stays a template. */
export function draftOf(run: Run, catalog: Catalog, withProject = true): Draft {
  const draft: Draft = { parameters: [], steps: [] };
  const values = new Map<string, unknown>();
  const calls = ownCalls(run);
  const { ask } = run.request;
  const request = [ask.kind === 'text' ? ask.text : '', ...run.prompts.map(({ answer }) => answer?.text)].join('\n');
  const nominations = run.rounds.flatMap((round) => round.nominations);

  for (const [index, { spec, input = {} }] of calls.entries()) {
    const { name, skill, author, askFor = [], input: given, needs } = spec as CallSpec;
    const earlier = calls.slice(0, index);
    const referred = referredBy(run, nominations.find(({ step }) => step === name)?.references);
    const isPlanned =
      run.rounds.find((round) => round.nominations.length > 0)?.nominations.some(({ step }) => step === name) ?? false;
    const saving = {
      draft,
      values,
      step: name,
      earlier,
      referred,
      isPlanned,
      request: author === 'model' ? request : undefined,
    };
    const names = [...Object.keys(given), ...askFor].filter((it) => it in input);
    const written = saveInput(saving, input, names, catalog.registry.resolve(skill)?.manifest.input ?? {});
    const unread = needs.filter(
      (it) => earlier.some(({ spec }) => spec.name === it) && !referencedSteps(written).includes(it),
    );
    draft.steps.push({
      name,
      skill: skill.replace(/@(\d+).*/, '@^$1'),
      needs: unread.length > 0 ? unread : undefined,
      input: written,
    });
  }

  const { project } = run;
  const schema = project && withProject && (findTemplate(catalog, project.template)?.parameters ?? {});
  if (schema) {
    const isModels = run.rounds.at(-1)?.by === 'model';
    const saving = {
      draft,
      values,
      step: project.template,
      earlier: calls,
      referred: [],
      isPlanned: false,
      request: isModels ? request : undefined,
    };
    const names = Object.keys(schema.properties ?? {}).filter((name) => (project.values[name] ?? null) !== null);
    const needs = calls.length > 0 ? calls.map(({ spec }) => spec.name) : undefined;
    draft.steps.push({
      name: project.template,
      template: project.template,
      needs,
      input: saveInput(saving, project.values, names, schema),
    });
  }
  return draft;
}
