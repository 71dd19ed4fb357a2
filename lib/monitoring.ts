import { Aws, Duration } from 'aws-cdk-lib';
import type { HttpApi } from 'aws-cdk-lib/aws-apigatewayv2';
import {
  Alarm,
  Dashboard,
  GraphWidget,
  type IMetric,
  LogQueryWidget,
  type Metric,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { FilterPattern, QueryDefinition, QueryString } from 'aws-cdk-lib/aws-logs';
import { Topic } from 'aws-cdk-lib/aws-sns';
import type { StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { resourceName } from '../bot/homes/aws/names.ts';
import { STUCK } from '../bot/homes/aws/stuck.ts';
import type { BotFunctions } from './bot-functions.ts';

interface MonitoringProps {
  functions: BotFunctions;
  api: HttpApi;
  stateMachine: StateMachine;
}

/** Each is read from the bot's log: the lines that count, and the field that holds the value if it is not 1. */
export const LOG_METRICS = {
  Requests: { message: 'Request stored' },
  SkillErrors: { message: 'Skill called', when: '($.code >= 500 || $.fault = "*")' },
  SkillMs: { message: 'Skill called', field: 'ms' },
  ArgumentFailures: { message: 'Round planned', field: 'rejections' },
  PromptTokens: { message: 'Round planned', field: 'tokens.prompt' },
  CompletionTokens: { message: 'Round planned', field: 'tokens.completion' },
  StuckRuns: { message: STUCK },
} satisfies Record<string, LogMetric>;

export interface LogMetric {
  message: string;
  when?: string;
  field?: string;
}

const FAILING_SKILLS = [
  'filter msg = "Skill called" and (code >= 400 or ispresent(fault))',
  'stats count(*) as calls, latest(run) as latest_run by skill, code, fault',
  'sort calls desc',
];

export class Monitoring extends Construct {
  /** Every alarm is published here. */
  readonly alarms: Topic;
  readonly #functions: BotFunctions;
  readonly #stage: string;

  constructor(scope: Construct, id: string, { functions, api, stateMachine }: MonitoringProps) {
    super(scope, id);
    this.#functions = functions;
    this.#stage = functions.resources.stage;
    this.alarms = this.#topic();

    const stuck = this.#metric('StuckRuns');
    this.#alarm('stuck-runs', stuck, `A run keeps failing to advance. Search the bot's log for "${STUCK}".`);
    this.#alarm(
      'failed-driver',
      stateMachine.metricFailed(),
      'The worker failed on one run for ten minutes, or died three times.',
    );
    this.#alarm('failed-ingress', api.metricServerError(), 'A request was not stored. Run `skillhand doctor`.');
    this.#alarm('failed-waker', functions.waker.metricErrors(), 'A schedule, a wake or the daily upkeep failed.');

    const graph = (title: string, ...left: IMetric[]): GraphWidget => new GraphWidget({ title, left, width: 8 });
    const p95 = { statistic: 'p95' };
    new Dashboard(this, 'Dashboard', { dashboardName: resourceName(this.#stage, Aws.REGION) }).addWidgets(
      graph('Requests', this.#metric('Requests'), api.metricClientError(), api.metricServerError()),
      graph('Time to acknowledge, p95 (ms)', api.metricLatency(p95)),
      graph('Time to work, p95 (ms)', functions.worker.metricDuration(p95), this.#metric('SkillMs').with(p95)),
      graph('Skill errors and stuck runs', this.#metric('SkillErrors'), stuck),
      graph('Argument failures', this.#metric('ArgumentFailures')),
      graph('Tokens', this.#metric('PromptTokens'), this.#metric('CompletionTokens')),
      new LogQueryWidget({
        title: 'Failing skills',
        logGroupNames: [functions.logs.logGroupName],
        queryLines: FAILING_SKILLS,
        width: 24,
      }),
    );
    new QueryDefinition(this, 'FindRun', {
      queryDefinitionName: `skillhand/${this.#stage}/find a run`,
      logGroups: [functions.logs],
      queryString: new QueryString({
        fields: ['@timestamp', 'function', 'msg', 'step', 'skill', '@message'],
        filterStatements: ['run = "RUN_ID"'],
        sort: '@timestamp asc',
      }),
    });
  }

  #topic(): Topic {
    const topic = new Topic(this, 'Alarms', { topicName: resourceName(this.#stage, 'alarms'), enforceSSL: true });
    // Requiring TLS replaces the topic's default policy, which is what let CloudWatch publish.
    topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
        actions: ['sns:Publish'],
        resources: [topic.topicArn],
        conditions: { StringEquals: { 'aws:SourceAccount': Aws.ACCOUNT_ID } },
      }),
    );
    return topic;
  }

  #metric(name: keyof typeof LOG_METRICS): Metric {
    const { message, when, field }: LogMetric = LOG_METRICS[name];
    const clauses = [`$.msg = "${message}"`, when, field && `$.${field} >= 0`].filter(Boolean);
    const filter = this.#functions.logs.addMetricFilter(name, {
      filterPattern: FilterPattern.literal(`{ ${clauses.join(' && ')} }`),
      metricNamespace: `Skillhand/${this.#stage}`,
      metricName: name,
      metricValue: field ? `$.${field}` : '1',
    });
    return filter.metric({ statistic: 'Sum', period: Duration.minutes(5) });
  }

  #alarm(name: string, metric: Metric, alarmDescription: string): void {
    new Alarm(this, name, {
      alarmName: resourceName(this.#stage, name),
      alarmDescription,
      metric,
      threshold: 1,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
    }).addAlarmAction(new SnsAction(this.alarms));
  }
}
