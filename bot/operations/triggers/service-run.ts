import type { Trigger } from '../../catalog/config/triggers.ts';
import { fileArity, type Input } from '../../catalog/registry/json-schema.ts';
import { findTemplate } from '../../catalog/templates/catalog.ts';
import { conditionOf, evaluate, holds } from '../../catalog/templates/expressions.ts';
import type { Core } from '../../engine/core.ts';
import { serviceId } from '../../engine/people/directory.ts';
import { openRun } from '../../engine/record/open-run.ts';
import type { Request } from '../../engine/record/request.ts';
import { linkToThread } from '../../engine/record/threads.ts';
import { type Filled, fillForm } from '../../engine/steer/form.ts';
import { messageOf } from '../../errors.ts';
import { filesIn } from '../../store/files/run-files.ts';

/** Something that happened outside, for which the configuration has a trigger. */
export interface Occurrence {
  runId: string;
  /** The trigger's name, which is also its service's. */
  name: string;
  trigger: Trigger;
  /** What the trigger's expressions read. It is only ever data: nothing in it is evaluated or put to a model. */
  payload: object;
}

export function isWanted({ trigger, payload }: Occurrence): boolean {
  return trigger.if === undefined || holds(conditionOf(trigger.if), payload);
}

/**
 * The request that a trigger makes, for which the configuration is the approval, and what is wrong with its
 * parameters. A request with errors fails if it is run.
 */
export async function serviceRequest(
  core: Core,
  { runId, name, trigger, payload }: Occurrence,
): Promise<{ request: Omit<Request, 'via'>; errors: Filled['errors'] }> {
  const { template, channel } = trigger;
  const user = serviceId(name);
  const { timezone } = await core.directory.person(user);
  const input = findTemplate(core.catalog(), template)?.parameters ?? {};
  const mapped = mapParameters(trigger, payload);
  const filled = fillForm(core, runId, timezone, { input }, { values: mapped.values, attachments: [] });

  // A payload that looks like a file reference must not reach the file of another run.
  for (const [field, value] of Object.entries(filled.values))
    if (fileArity(input.properties?.[field]) || filesIn(value).length > 0)
      mapped.errors[field] = `${field} cannot be a file.`;

  const unknown = Object.keys(filled.errors).filter((field) => !input.properties?.[field]);
  const unusable = [...unknown, ...Object.keys(mapped.errors)].map((field) => [field, null]);
  const ask = { kind: 'template', template, input: { ...filled.values, ...Object.fromEntries(unusable) } } as const;
  return {
    request: { user, channel, ask, attachments: [], confirmed: {} },
    errors: { ...filled.errors, ...mapped.errors },
  };
}

/** Starts a trigger's template under the message that set it off. If its parameters are wrong, the run says so there. */
export async function startUnderMessage(core: Core, occurrence: Occurrence, ts: string): Promise<void> {
  if (!isWanted(occurrence)) return;
  const { request } = await serviceRequest(core, occurrence);
  await linkToThread(core.state, { channel: request.channel, thread: ts }, ts, occurrence.runId);
  await openRun(core, occurrence.runId, { ...request, via: 'bot', thread: ts, ts });
}

/** What the payload lacks is left out, so that the template's default applies. */
function mapParameters({ parameters }: Trigger, payload: object): Pick<Filled, 'values' | 'errors'> {
  const values: Input = {};
  const errors: Filled['errors'] = {};
  for (const [field, expression] of Object.entries(parameters)) {
    try {
      const value = evaluate(expression, payload);
      if (value !== null) values[field] = value;
    } catch (error) {
      errors[field] = `${field} could not be worked out: ${messageOf(error)}`;
    }
  }
  return { values, errors };
}
