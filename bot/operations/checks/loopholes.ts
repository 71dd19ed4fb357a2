import type { Config, Rule } from '../../catalog/config/config.ts';
import { effectOf } from '../../catalog/registry/effect.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import type { Problem } from '../../catalog/registry/registry.ts';
import { type Catalog, callsOf } from '../../catalog/templates/catalog.ts';
import { expressionsIn } from '../../catalog/templates/expressions.ts';
import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import type { Template } from '../../catalog/templates/template.ts';
import { hasArguments, isAboutSkill, lendersIn, namesSkill, permissionOf } from '../../engine/rights/rights.ts';

/**
 * Where a template asks for a second person's approval of a call that somebody other than an admin could make without
 * one. It reads the configuration, and so does not know of grants that were made by command.
 */
export function loopholesIn(catalog: Catalog, config: Config): Problem[] {
  return catalog.templates.flatMap((template) => {
    const guarded = callsOf(template).filter((call) => !call.templates && needsSecond(config, template, call));
    const messages = guarded.flatMap((call) => {
      const manifest = catalog.registry.resolve(call.skill)?.manifest;
      const way = manifest && effectOf(manifest, call.input) !== 'none' && wayAround(catalog, config, manifest, call);
      if (!way) return [];
      const fix = `Allow it only to "template:${template.name}", or give its rule approvers.`;
      return [`The second approval of ${manifest.id} in ${template.name} can be avoided: ${way}. ${fix}`];
    });
    return [...new Set(messages)].map((message) => ({ file: template.file ?? template.name, message }));
  });
}

function needsSecond(
  { rules }: Config,
  { name }: Template,
  { approvers, outerApprovers, templates = [] }: CallSpec,
): boolean {
  const asksFor = (rule: Rule): boolean => [name, ...templates].some((it) => namesSkill(rule.templates ?? [], it));
  return Boolean(approvers ?? outerApprovers) || rules.some((rule) => rule.approvers && asksFor(rule));
}

function wayAround(
  { templates }: Catalog,
  config: Config,
  manifest: Manifest,
  { input }: CallSpec,
): string | undefined {
  const { allowed_skills: allowed } = config;
  if (permissionOf(manifest) === 'admin' || (allowed && !namesSkill(allowed, manifest.id))) return undefined;
  const rules = config.rules.filter((rule) => isAboutSkill(rule, manifest.id));
  const holdsAlways = (rule: Rule): boolean => hasArguments(rule, input);
  // An argument that is an expression may turn out to be any that a rule names.
  const mayHold = ({ args = {} }: Rule): boolean =>
    Object.entries(args).every(
      ([name, values]) => expressionsIn(input[name]).length > 0 || holdsAlways({ args: { [name]: values } }),
    );
  if (rules.some((rule) => rule.approvers && !rule.channels && holdsAlways(rule))) return undefined;

  const grants = rules.filter(mayHold);
  const people = grants
    .flatMap(({ allow = [] }) => allow)
    .filter((name) => !/^(admins$|template:|service:)/.test(name));
  const isReserved = rules.some((rule) => lendersIn(rule).length > 0 && holdsAlways(rule));
  if (permissionOf(manifest) === 'member' && !isReserved) return 'any member may call it directly';
  if (people.length > 0) return `${[...new Set(people)].join(', ')} may call it directly`;

  const isUnguarded = (other: Template): boolean =>
    callsOf(other).some((call) => call.skill.replace(/@.*/, '') === manifest.id && !needsSecond(config, other, call));
  const lenders = grants.flatMap(lendersIn);
  const other = templates.find((it) => lenders.includes(it.name) && isUnguarded(it));
  return other && `${other.name} calls it without one`;
}
