import type { Config } from '../../catalog/config/config.ts';
import { Registry, type Skill } from '../../catalog/registry/registry.ts';
import type { Catalog } from '../../catalog/templates/catalog.ts';
import type { Template } from '../../catalog/templates/template.ts';
import type { TableNames } from '../../store/state/tables.ts';

/** What `cdk synth` made of a bot's folder. It lies beside each function's code, and holds no secret. */
export interface Release {
  version: 1;
  config: Config;
  skills: Skill[];
  templates: Template[];
  /** The bot's own settings, such as SKILLHAND_MODEL. */
  env: Record<string, string>;
  /** The names of the secrets that the operator fills in. */
  secrets: string[];
  /** The model in the embedder function. Absent when routing is lexical or uses an endpoint. */
  embeddingModel?: string;
}

export const RELEASE_FILE = 'release.json';
export const VECTORS_FILE = 'vectors.json';

/** Where a stage's parts are. Each of the bot's functions finds this in SKILLHAND_RESOURCES. */
export interface Resources {
  stage: string;
  region: string;
  tables: TableNames;
  filesBucket: string;
  storageBucket: string;
  stateMachineArn: string;
  storageRoleArn: string;
  schedules: { group: string; targetArn: string; roleArn: string };
  keyArn?: string;
}

/** What a stage tells the CLI about itself. */
export interface Outputs extends Resources {
  version: 1;
  /** The origin of `/slack/events`, `/hooks/NAME`, `/mcp` and `/health`. */
  url: string;
  release: { bucket: string; key: string };
}

export function catalogOf({ skills, templates }: Release): Catalog {
  return { registry: new Registry(skills.map(withTypedSource)), templates, problems: [] };
}

/** The CLI also reads stages that 0.1 deployed. There a built-in has no source, and a process has its runtime as its kind. */
function withTypedSource(skill: Skill): Skill {
  const { kind = 'builtin', ...rest }: { kind?: string } = skill.source ?? {};
  const typed = kind === 'typescript' || kind === 'program' ? { kind: 'process', runtime: kind } : { kind };
  return { ...skill, source: { ...rest, ...typed } } as Skill;
}
