import type { AskSpec } from '../../catalog/templates/step-spec.ts';
import { list, say } from '../../language/line.ts';
import type { Action } from '../decide/action.ts';
import { unmet } from '../decide/decide-waits.ts';
import type { Engine } from '../engine.ts';
import { CLI_CHANNEL } from '../people/directory.ts';
import { type Run, stepNamed } from '../record/run.ts';
import { peopleNamed } from '../report/approvers.ts';
import type { Job } from './job.ts';

/** Finds the people whom a question names. With nobody to ask, the step fails at once, and need not wait to escalate. */
export async function askJob(engine: Engine, run: Run, { question }: Extract<Action, { do: 'ask' }>): Promise<Job> {
  const { party = [], step = '' } = question;
  const { channel } = run.request;
  const { isModelsChoice } = stepNamed(run, step).spec as AskSpec;
  const { present, absent } = await peopleNamed(engine, channel, party);
  const away = isModelsChoice ? [] : absent;
  const notify = [...present, ...away];
  // Whoever is at the command line may answer any question.
  if (notify.length > 0 || (channel === CLI_CHANNEL && party.length > 0))
    return { before: [{ ...question, notify, away }] };

  const kind = absent.length > 0 ? 'ask.nobodyHere' : 'ask.nobodyAble';
  return { before: [unmet(step, party.length > 0 ? say(kind, { party: list('or', party) }) : say('ask.nobodyNamed'))] };
}
