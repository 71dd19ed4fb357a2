import { parse } from 'node:path';
import { repairArguments } from '../../catalog/arguments/repair.ts';
import { validate } from '../../catalog/arguments/validate.ts';
import type { Config } from '../../catalog/config/config.ts';
import { describeProblem } from '../../catalog/registry/registry.ts';
import { type Catalog, findTemplate } from '../../catalog/templates/catalog.ts';
import type { Place } from '../../catalog/templates/read-file.ts';
import { suggestion } from '../../catalog/templates/suggestion.ts';
import { serviceId } from '../../engine/people/directory.ts';
import { refusalOfTemplate } from '../../engine/rights/offered.ts';
import { lendersIn, namesSkill } from '../../engine/rights/rights.ts';
import { UsageError } from '../../errors.ts';

type Fault = [place: Place, message: string];

/** What the configuration says of templates that cannot be so: a name that none has, or a schedule that would fail. */
export function faultsOfConfig(catalog: Catalog, config: Config): Fault[] {
  const names = catalog.templates.map(({ name }) => name);
  // A template that is broken has a problem of its own, and the rules about it are right.
  const broken = catalog.problems.map(({ file }) => parse(file).name);
  const unknown = (place: Place, name: string): Fault[] =>
    [...names, ...broken].some((it) => namesSkill([name], it))
      ? []
      : [[place, `There is no template "${name}". ${suggestion(name, names)}`]];
  return [
    ...config.rules.flatMap((rule, index) => [
      ...(rule.templates ?? []).flatMap((name) => unknown(['rules', index, 'templates'], name)),
      ...lendersIn(rule).flatMap((name) => unknown(['rules', index, 'allow'], name)),
    ]),
    ...Object.entries(config.schedules).flatMap(([name, { template }]) => [
      ...unknown(['schedules', name, 'template'], template),
      ...faultsOfSchedule(catalog, config, name),
    ]),
  ];
}

function faultsOfSchedule(catalog: Catalog, config: Config, name: string): Fault[] {
  const schedule = config.schedules[name];
  const template = schedule && findTemplate(catalog, schedule.template);
  if (!template) return [];
  const moment = { timezone: 'UTC', now: Date.now() };
  const { input, unknown } = repairArguments({ input: template.parameters }, schedule.parameters, moment);
  const known = Object.keys(template.parameters.properties ?? {});
  const messages = [
    ...unknown.map((it) => `${template.name} has no parameter "${it}". ${suggestion(it, known)}`),
    ...validate(template.parameters, input).map(({ message }) => message),
  ];
  return messages.map((message) => [['schedules', name, 'parameters'], String(message)]);
}

/** The schedules that the configuration's rules would refuse. An admin may yet have granted what they lack. */
export function refusedSchedules(catalog: Catalog, config: Config): Fault[] {
  return Object.entries(config.schedules).flatMap(([name, { template: wanted, channel }]): Fault[] => {
    const template = findTemplate(catalog, wanted);
    const person = { id: serviceId(name), kind: 'service' as const, email: null, groups: [], timezone: 'UTC' };
    const refusal =
      template && refusalOfTemplate(catalog, config, { person, channel: { id: channel, shared: false } }, template);
    return refusal
      ? [
          [
            ['schedules', name],
            `It runs as ${person.id}, which no rule here lets through: ${refusal} A rule that says who may start a template closes it to the rest, so add members to keep it open.`,
          ],
        ]
      : [];
  });
}

/** A rule about a template that is not there was meant for one that is, which it would leave open to all. */
export function refuseStrayRules({ problems }: Catalog): void {
  const stray = problems.filter(({ field }) => /^rules\.\d+\.templates$/.test(field ?? ''));
  if (stray.length > 0) throw new UsageError(stray.map(describeProblem).join('\n'));
}
