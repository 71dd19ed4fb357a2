import { basename, resolve } from 'node:path';
import type { Config } from '../bot/catalog/config/config.ts';
import { loadConfig } from '../bot/catalog/config/load-config.ts';
import { functionsOf, type Problem, type Skill } from '../bot/catalog/registry/registry.ts';
import type { ProcessSkill } from '../bot/catalog/registry/source.ts';
import type { Catalog } from '../bot/catalog/templates/catalog.ts';
import { JOURNAL_KEY, SLACK_SECRETS, WORKER_SECRETS } from '../bot/homes/aws/names.ts';
import type { Release } from '../bot/homes/aws/release.ts';
import { loadCatalog } from '../bot/homes/load-catalog.ts';
import { readSettings } from '../bot/homes/local/settings.ts';
import type { SkillVectors } from '../bot/planner/router/skill-vectors.ts';
import { planRouting } from './routing.ts';
import { skillProblems } from './skill-problems.ts';
import { configProblem, type ResolvedStage, refuse, settingProblems, settingsOf } from './stage-settings.ts';
import { withLocation } from './with-location.ts';

/** A bot's folder, compiled and checked for one stage. */
export interface Plan {
  stage: string;
  settings: ResolvedStage;
  release: Release;
  vectors: SkillVectors;
  /** The function of every version that is on, and of every MCP server. */
  skills: ProcessSkill[];
  webhookSecrets: string[];
  /** Those of the connections' apps. */
  clientSecrets: string[];
  /** For the person who deploys. */
  notes: string[];
}

/** Each takes three resources, and CloudFormation changes 2,500 in one deploy. */
const MAX_SKILLS = 700;
const NEW_ACCOUNT_MEMORY_MB = 3008;

/** Throws a `UsageError` with the file, field and fix of everything that is wrong. */
export async function planStage(options: { stage: string; dir?: string; hasVpc: boolean }): Promise<Plan> {
  const { stage } = options;
  const { dir, cacheDir } = readSettings({
    ...process.env,
    ...(options.dir && { SKILLHAND_DIR: resolve(options.dir) }),
  });
  const config = loadConfig(dir);
  const settings = settingsOf(dir, config, stage);
  const catalog = await loadCatalog({
    dir,
    cacheDir,
    config,
    settings: { ...settings.env, ...Object.fromEntries(settings.secrets.map((name) => [name, 'listed'])) },
    has: { workspace: true, model: Boolean(settings.bot_env.SKILLHAND_MODEL) },
  });

  const all = catalog.registry.skills;
  const skills = functionsOf(all.filter(({ lacks }) => lacks.length === 0));
  const webhookSecrets = [...new Set(Object.values(config.webhooks).map(({ secret }) => secret))];
  const clientSecrets = [...new Set(Object.values(config.connections).flatMap(({ secret }) => secret ?? []))];
  const skillSecrets = all.flatMap(({ manifest }) => manifest.uses.secrets);
  refuse([
    ...catalog.problems,
    ...settingProblems(dir, settings, [...skillSecrets, ...webhookSecrets, ...clientSecrets]),
    ...secretProblems(dir, settings, config, skillSecrets),
    ...skills.flatMap((skill) => skillProblems(skill, settings.env, options.hasVpc || Boolean(settings.vpc))),
    ...(skills.length > MAX_SKILLS
      ? [{ file: dir, message: `A stage holds ${MAX_SKILLS} skill versions, not ${skills.length}. Remove old ones.` }]
      : []),
  ]);

  const { model, vectors, notes } = await planRouting(catalog, settings, cacheDir);
  const release: Release = {
    version: 1,
    config: { ...config, env: {}, aws: undefined, timezone: config.timezone ?? 'UTC' },
    ...withoutPaths(catalog),
    env: settings.bot_env,
    secrets: [...new Set([...SLACK_SECRETS, ...webhookSecrets, ...clientSecrets, ...settings.secrets])],
    embeddingModel: model,
  };
  const allNotes = [...offNotes(all), ...memoryNotes(skills), ...notes];
  return { stage, settings, release, vectors, skills, webhookSecrets, clientSecrets, notes: allNotes };
}

function secretProblems(
  dir: string,
  { secrets }: ResolvedStage,
  { webhooks, connections }: Config,
  skillSecrets: string[],
): Problem[] {
  const botSecrets = [...SLACK_SECRETS, ...WORKER_SECRETS];
  const hooks = Object.entries({ webhooks, connections }).flatMap(([part, entries]) =>
    Object.entries(entries).flatMap(([name, { secret }]) => (secret ? [[`${part}.${name}`, { secret }] as const] : [])),
  );
  const known = [...botSecrets, ...skillSecrets, ...hooks.map(([, { secret }]) => secret)];
  const unused = secrets
    .filter((name) => !known.includes(name))
    .map((name) => configProblem(dir, 'aws.secrets', `Nothing uses ${name}. Check its spelling, or remove it.`));
  const shared = hooks
    .filter(([, { secret }]) => !/^\w+$/.test(secret) || [...botSecrets, JOURNAL_KEY, ...skillSecrets].includes(secret))
    .map(([name]) =>
      configProblem(dir, `${name}.secret`, 'needs a name that nothing else uses, such as DEPLOY_HOOK_SECRET.'),
    );
  return [...unused, ...shared];
}

/** Two machines must make the same bundle from the same folder. */
function withoutPaths({ registry, templates }: Catalog): Pick<Release, 'skills' | 'templates'> {
  return {
    skills: registry.skills.map((skill) => withLocation(skill, () => ({ folder: '', command: [], digest: '' }))),
    templates: templates.map((template) => ({ ...template, file: template.file && basename(template.file) })),
  };
}

function offNotes(skills: Skill[]): string[] {
  const off = [...new Set(skills.filter(({ lacks }) => lacks.length > 0).map(({ manifest }) => manifest.id))];
  if (off.length === 0) return [];
  return [`Off, for want of a secret in aws.secrets, a setting, a package or a model: ${off.join(', ')}.`];
}

/** Synth cannot know the account's quota, and a deploy that passes it rolls back. */
function memoryNotes(skills: ProcessSkill[]): string[] {
  const large = skills.map(({ manifest }) => manifest).filter(({ memory_mb }) => memory_mb > NEW_ACCOUNT_MEMORY_MB);
  if (large.length === 0) return [];
  const ids = large.map(({ id }) => id).join(', ');
  return [`A new AWS account may refuse over ${NEW_ACCOUNT_MEMORY_MB} MB. If so, lower memory_mb or ask AWS: ${ids}.`];
}
