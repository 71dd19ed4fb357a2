import { RemovalPolicy } from 'aws-cdk-lib';
import { AccessLogFormat } from 'aws-cdk-lib/aws-apigateway';
import { HttpApi, HttpMethod, LogGroupLogDestination } from 'aws-cdk-lib/aws-apigatewayv2';
import { HttpLambdaIntegration } from 'aws-cdk-lib/aws-apigatewayv2-integrations';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { CLIENT_DOCUMENTS } from '../bot/engine/connections/client-documents.ts';
import { resourceName } from '../bot/homes/aws/names.ts';
import type { Plan } from './plan.ts';
import { acknowledge } from './rights.ts';

const ACCESS_LOG = {
  time: '$context.requestTime',
  request: '$context.requestId',
  route: '$context.routeKey',
  status: '$context.status',
  ms: '$context.responseLatency',
  error: '$context.integrationErrorMessage',
};

/** The one way in from the internet. Each route has its own allowance, so a busy webhook cannot shut Slack out. */
export class FrontDoor extends Construct {
  readonly api: HttpApi;

  constructor(scope: Construct, id: string, { stage, settings }: Plan, ingress: IFunction) {
    super(scope, id);
    const logs = new LogGroup(this, 'Logs', {
      logGroupName: `/skillhand/${stage}/access`,
      retention: settings.log_days,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    this.api = new HttpApi(this, 'Api', { apiName: resourceName(stage, 'ingress'), createDefaultStage: false });
    this.api.addStage('Stage', {
      autoDeploy: true,
      throttle: { rateLimit: settings.requests_per_second, burstLimit: 2 * settings.requests_per_second },
      accessLogSettings: {
        destination: new LogGroupLogDestination(logs),
        format: AccessLogFormat.custom(JSON.stringify(ACCESS_LOG)),
      },
    });

    const integration = new HttpLambdaIntegration('Ingress', ingress, { scopePermissionToRoute: false });
    this.api.addRoutes({ path: '/slack/events', methods: [HttpMethod.POST], integration });
    this.api.addRoutes({ path: '/hooks/{name}', methods: [HttpMethod.POST], integration });
    // A client asks for a stream or the end of a session too, and must be told that there is none.
    this.api.addRoutes({ path: '/mcp', methods: [HttpMethod.POST, HttpMethod.GET, HttpMethod.DELETE], integration });
    for (const path of ['/connect/{name}', ...Object.values(CLIENT_DOCUMENTS), '/health'])
      this.api.addRoutes({ path, methods: [HttpMethod.GET], integration });
    acknowledge(
      this.api,
      'APIG4',
      "The ingress checks each request's signature or token, which an authorizer cannot see.",
    );
  }
}
