import { Duration } from 'aws-cdk-lib';
import { Rule, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { FilterCriteria, FilterRule, StartingPosition } from 'aws-cdk-lib/aws-lambda';
import { DefinitionBody, StateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import { Construct } from 'constructs';
import { resourceName } from '../bot/homes/aws/names.ts';
import type { BotFunctions } from './bot-functions.ts';
import type { Data } from './data.ts';
import { acknowledge, allow, roleWith } from './rights.ts';

/** The state machine that keeps calling the worker, and the three things that see that no open run is left without it. */
export class Driver extends Construct {
  readonly stateMachine: StateMachine;

  constructor(scope: Construct, id: string, { worker, waker, keeper, resources }: BotFunctions, { journal }: Data) {
    super(scope, id);
    const role = roleWith(this, 'Role', new ServicePrincipal('states.amazonaws.com'), [
      allow(['lambda:InvokeFunction'], [worker.functionArn]),
    ]);
    this.stateMachine = new StateMachine(this, 'StateMachine', {
      stateMachineName: resourceName(resources.stage, 'driver'),
      definitionBody: DefinitionBody.fromString(JSON.stringify(driverDefinition(worker.functionArn))),
      role: role.withoutPolicyUpdates(),
    });
    acknowledge(this.stateMachine, 'SF1', 'Its history is kept for 90 days, and the journal is the record of a run.');
    acknowledge(this.stateMachine, 'SF2', 'The run id in every log line is the trace.');

    waker.addEventSourceMapping('Journal', {
      eventSourceArn: journal.tableStreamArn,
      startingPosition: StartingPosition.TRIM_HORIZON,
      filters: [FilterCriteria.filter({ eventName: FilterRule.isEqual('INSERT') })],
      maxBatchingWindow: Duration.seconds(10),
      // One unreadable run must not hold up the stream. The daily round still finds it.
      bisectBatchOnError: true,
      retryAttempts: 5,
    });
    new Rule(this, 'Failed', {
      eventPattern: {
        source: ['aws.states'],
        detailType: ['Step Functions Execution Status Change'],
        detail: { status: ['FAILED', 'TIMED_OUT', 'ABORTED'], stateMachineArn: [resources.stateMachineArn] },
      },
      targets: [new LambdaFunction(waker)],
    });
    new Rule(this, 'Daily', {
      schedule: Schedule.cron({ hour: '3', minute: '17' }),
      targets: [new LambdaFunction(waker), new LambdaFunction(keeper)],
    });
  }
}

/** `advance` is safe to repeat, so every error is retried: for about ten minutes, after which the waker takes over. */
export function driverDefinition(workerArn: string): object {
  const retry = { ErrorEquals: ['States.ALL'], IntervalSeconds: 1, BackoffRate: 2, MaxAttempts: 9 };
  // A full account is no fault. The jitter keeps a crowd of runs from all coming back at once.
  const throttled = {
    ...retry,
    ErrorEquals: ['Lambda.TooManyRequestsException'],
    MaxAttempts: 15,
    MaxDelaySeconds: 60,
    JitterStrategy: 'FULL',
  };
  return {
    StartAt: 'Advance',
    States: {
      Advance: { Type: 'Task', Resource: workerArn, TimeoutSeconds: 930, Retry: [throttled, retry], Next: 'Again?' },
      'Again?': {
        Type: 'Choice',
        Choices: [
          { Variable: '$.next', StringEquals: 'sleep', Next: 'Sleep' },
          { Variable: '$.next', StringEquals: 'fail', Next: 'Fail' },
        ],
        Default: 'Stop',
      },
      Sleep: { Type: 'Wait', SecondsPath: '$.waitSeconds', Next: 'Advance' },
      Stop: { Type: 'Succeed' },
      Fail: { Type: 'Fail', Error: 'WorkerKeepsDying' },
    },
  };
}
