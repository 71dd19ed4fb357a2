import type { Manifest } from '../bot/catalog/registry/manifest.ts';

type Statement = Manifest['uses']['iam'][number];

/** By service: how the resource part of an ARN begins when it is Skillhand's, in any stage, or the CDK's. */
export const RESERVED: Record<string, string[]> = {
  dynamodb: ['table/skillhand-'],
  s3: ['skillhand-', 'cdk-hnb659fds-'],
  secretsmanager: ['secret:skillhand/'],
  lambda: ['function:skillhand-'],
  states: ['stateMachine:skillhand-', 'execution:skillhand-'],
  scheduler: ['schedule/skillhand-', 'schedule-group/skillhand-'],
  ssm: ['parameter/skillhand/'],
  cloudformation: ['stack/skillhand-'],
  ecr: ['repository/cdk-hnb659fds-'],
  sts: ['role/skillhand/', 'role/cdk-'],
};

/** These often take no resource but `*`. They show no content, and the fence still denies them on what is ours. */
const LISTING = /^(list|describe|getcalleridentity$|getauthorizationtoken$)/;
const ACTION = /^[\w-]+:[\w*?]+$/;
const WILDCARD = /[*?]|\$\{/;

/** Why a skill may not have this statement, with the fix. */
export function faultOfGrant({ actions, resources }: Statement): string | undefined {
  const malformed = resources.find((resource) => resource !== '*' && !/^arn:[^:]+:[^:]+(:[^:]*){2}:./.test(resource));
  if (malformed) return `"${malformed}" is not an ARN. Write one in full, such as arn:aws:s3:::reports/*.`;
  const unset = /\{\{(\w+)\}\}/.exec(resources.join())?.[1];
  if (unset) return `${unset} has no value. List it in uses.env and in requires, or set it in skillhand.yaml.`;

  for (const action of actions) {
    if (!ACTION.test(action)) return `"${action}" does not name one service. Write an action such as s3:GetObject.`;
    const [service = '', verb = ''] = action.toLowerCase().split(':');
    if (LISTING.test(verb)) continue;
    if (service === 'iam' && !verb.startsWith('get')) {
      return `${action} would let the skill change its own rights. Keep to iam:Get* and iam:List*.`;
    }
    const prefixes = Object.hasOwn(RESERVED, service) ? (RESERVED[service] as string[]) : [];
    for (const resource of resources) {
      const reached = prefixes.find((prefix) => mayBeginWith(resourcePartOf(resource), prefix));
      if (!reached) continue;
      return `${action} on ${resource} would reach ${reached}*, which is the bot's own. Name the resources it needs.`;
    }
  }
  return undefined;
}

function resourcePartOf(arn: string): string {
  return arn === '*' ? arn : arn.split(':').slice(5).join(':');
}

function mayBeginWith(pattern: string, prefix: string): boolean {
  const [literal = ''] = pattern.split(WILDCARD);
  return literal.startsWith(prefix) || (literal !== pattern && prefix.startsWith(literal));
}
