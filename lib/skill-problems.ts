import { manifestFile } from '../bot/catalog/compile/discover.ts';
import { fieldProblem } from '../bot/catalog/compile/field-problem.ts';
import type { Problem } from '../bot/catalog/registry/registry.ts';
import type { ProcessSkill } from '../bot/catalog/registry/source.ts';
import { faultOfGrant } from './reserved.ts';

/** Lambda allows 4,096 bytes, and a secret's name and ARN are not known until the deploy. */
const MAX_ENV_BYTES = 4_000;
const SECRET_ARN_BYTES = 120;
const SET_BY_LAMBDA = /^AWS_((DEFAULT_)?REGION)$/;
const LAMBDA_VARIABLE = /^[A-Za-z]\w+$/;
const RENAME = 'Lambda takes only names of two or more characters that start with a letter. Rename it.';

/** What AWS would refuse halfway through a deploy, or should never be given. */
export function skillProblems(skill: ProcessSkill, env: Record<string, string>, hasVpc: boolean): Problem[] {
  const { uses } = skill.manifest;
  const file = manifestFile(skill.source.folder);
  const given = environmentOf(skill, env);
  const secretBytes = uses.secrets.reduce((sum, name) => sum + 2 * name.length + SECRET_ARN_BYTES, 0);
  const reserved = Object.keys(given).find((name) => SET_BY_LAMBDA.test(name));
  const misnamedSetting = Object.keys(given).find((name) => !LAMBDA_VARIABLE.test(name));
  const misnamedSecret = uses.secrets.find((name) => !LAMBDA_VARIABLE.test(`${name}_ARN`));

  const faults: [string, string | false | undefined][] = [
    ...grantsOf(skill, env).map((grant, at): [string, string | undefined] => [`uses.iam.${at}`, faultOfGrant(grant)]),
    ['uses.network', uses.network === 'vpc' && !hasVpc && 'is vpc, and none is given. Set aws.vpc in skillhand.yaml.'],
    ['uses.env', reserved && `${reserved} is set by Lambda. Remove it from env in skillhand.yaml.`],
    ['uses.env', misnamedSetting && `${misnamedSetting}: ${RENAME}`],
    ['uses.secrets', misnamedSecret && `${misnamedSecret}: ${RENAME}`],
    [
      'uses.env',
      Buffer.byteLength(JSON.stringify(given)) + secretBytes > MAX_ENV_BYTES &&
        "Its settings are over Lambda's 4 KB. Shorten them, or make the longest a secret.",
    ],
  ];
  return faults.flatMap(([field, fault]) => (fault ? [fieldProblem(file, field, fault)] : []));
}

/** The settings that a skill declared, of those that are set. */
export function environmentOf({ manifest }: ProcessSkill, env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => manifest.uses.env.includes(name)));
}

/** A resource that names a setting, as `{{NAME}}`, stands for one resource for each of its comma-separated entries. */
export function grantsOf(skill: ProcessSkill, env: Record<string, string>): ProcessSkill['manifest']['uses']['iam'] {
  const settings = environmentOf(skill, env);
  const expanded = (resource: string): string[] => {
    const [mark, name = ''] = /\{\{(\w+)\}\}/.exec(resource) ?? [];
    const entries = settings[name]?.match(/[^,\s]+/g);
    return mark && entries ? entries.flatMap((entry) => resource.split(mark).join(entry)) : [resource];
  };
  return skill.manifest.uses.iam.map((grant) => ({ ...grant, resources: grant.resources.flatMap(expanded) }));
}
