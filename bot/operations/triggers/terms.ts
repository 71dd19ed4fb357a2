import { isTimeZone } from '../../catalog/config/time-zone.ts';
import { nextTimes, readTiming, wallTime } from '../../catalog/config/timing.ts';
import { effectOf } from '../../catalog/registry/effect.ts';
import { fileArity, type Input } from '../../catalog/registry/json-schema.ts';
import type { Registry } from '../../catalog/registry/registry.ts';
import { callsOf, faultOfTemplate, findTemplate } from '../../catalog/templates/catalog.ts';
import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import type { Template } from '../../catalog/templates/template.ts';
import type { Core } from '../../engine/core.ts';
import { sealParameters } from '../../engine/record/sealing.ts';
import { effectInCapitals } from '../../engine/report/shown-arguments.ts';
import { refusalOfTemplate } from '../../engine/rights/offered.ts';
import type { Asker } from '../../engine/rights/rights.ts';
import { fillForm } from '../../engine/steer/form.ts';
import { UsageError } from '../../errors.ts';
import { list, say, type Words } from '../../language/line.ts';

export interface Wish {
  template: string;
  parameters: Input;
  /** A cron expression or a plain form. */
  when: string;
  /** Default: the creator's. */
  timezone?: string;
}

/** The arguments of `schedule.create`. A confirmation shows and binds a call's arguments, so they say it all. */
export type Terms = {
  template: string;
  /** The run that it repeats, where its template is made of one. */
  repeats?: string;
  parameters: Input;
  cron: string;
  timezone: string;
  next_times: string[];
  approved_in_advance: string[];
  template_digest: string;
};

const TIMES_SHOWN = 3;

/** What a person would be agreeing to. Throws a `UsageError` if the schedule could not work. */
export async function termsOf(core: Core, asker: Asker, wish: Wish, definition?: Template): Promise<Terms> {
  const { parameters, timezone = asker.person.timezone } = wish;
  const catalog = core.catalog();
  const template = definition ?? findTemplate(catalog, wish.template);
  const fault = definition ? undefined : faultOfTemplate(catalog, wish.template);
  if (!template || fault) throw new UsageError(fault);
  if (!isTimeZone(timezone)) throw new UsageError(say('schedule.badZone', { timezone }));
  const cron = readTiming(wish.when);

  const policy = await core.policy();
  const objection =
    refusalOfTemplate(catalog, policy, asker, template) ?? faultOfParameters(core, template, parameters, timezone);
  if (objection) throw new UsageError(objection);

  const effects = callsOf(template).flatMap((call) => effectsOf(catalog.registry, template, call));
  return {
    template: template.name,
    parameters: sealParameters(core, asker.person.id, template.name, parameters),
    cron,
    timezone,
    next_times: nextTimes({ cron, timezone }, core.now(), TIMES_SHOWN).map((time) => wallTime(time, timezone)),
    approved_in_advance: effects.length > 0 ? effects : ['No step changes anything.'],
    template_digest: template.digest,
  };
}

function faultOfParameters(core: Core, template: Template, values: Input, timezone: string): Words | undefined {
  const input = template.parameters;
  const { errors, missing, values: read } = fillForm(core, '', timezone, { input }, { values, attachments: [] });
  for (const [name, field] of Object.entries(input.properties ?? {})) {
    const isNeeded = missing.includes(name) || name in read;
    if (field.writeOnly && isNeeded) return say('schedule.sensitive', { name });
    if (fileArity(field) && isNeeded) return say('schedule.fileParameter', { name });
  }
  return Object.keys(errors).length > 0 ? list('lines', Object.values(errors)) : undefined;
}

/** One line for the step and one for its fallback, each only if it may change something. */
function effectsOf(registry: Registry, template: Template, call: CallSpec): string[] {
  const isRepeated = template.steps.some((step) => step.kind === 'each' && step.call === call);
  const attempts = [{ label: isRepeated ? `${call.name}, for each item` : call.name, ...call }];
  if (call.fallback && 'skill' in call.fallback) {
    const { skill, input = call.input } = call.fallback;
    attempts.push({ ...call, label: `if ${call.name} fails`, skill, input });
  }
  return attempts.flatMap(({ label, skill, input }) => {
    const manifest = registry.resolve(skill)?.manifest;
    const connection = manifest?.uses.connection;
    const asYou = connection ? [`${label}: acts as you on ${connection}, and its result is shown here`] : [];
    if (!manifest || effectOf(manifest, input) === 'none') return asYou;
    const consequence = effectInCapitals(manifest.effect);
    const values = Object.entries(input).map(([name, value]) => `${name}=${asLine(value)}`);
    return [`${label}: ${manifest.id} (${consequence}) ${values.join(', ')}`.trim(), ...asYou];
  });
}

function asLine(value: unknown): string {
  return typeof value === 'string' ? value.replace(/\s+/g, ' ').trim() : JSON.stringify(value);
}
