import { steerableSteps } from '../../engine/decide/steerable.ts';
import { listRuns } from '../../engine/record/list-runs.ts';
import { RUN_ID } from '../../engine/record/request.ts';
import type { Run } from '../../engine/record/run.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import { earlierRuns } from '../../engine/record/threads.ts';
import { answerOf } from '../../engine/report/answer.ts';
import { offeredTo } from '../../engine/rights/offered.ts';
import { isAdmin } from '../../engine/rights/rights.ts';
import { requestUndo } from '../../engine/steer/request-undo.ts';
import { steer } from '../../engine/steer/steer.ts';
import type { Steering } from '../../engine/steer/steering.ts';
import { shorten } from '../../shorten.ts';
import { plainMessage, type Rendered } from '../render/blocks.ts';
import { renderRuns, renderTemplates, renderWhy } from '../render/listings.ts';
import { renderReceipt } from '../render/receipt.ts';
import type { Command, CommandCall, Commands } from './command.ts';
import { startNamed } from './start.ts';

const RUNS_LISTED = 15;

export const PROJECT_COMMANDS: Commands = {
  templates: {
    usage: 'templates',
    summary: 'List the templates that you can start.',
    run: async ({ core, policy, asker }) => renderTemplates(offeredTo(core.catalog(), policy, asker).templates),
  },
  run: {
    usage: 'run TEMPLATE [name=value ...]',
    summary: 'Start a template. A form asks for what is missing.',
    run: (call) => startNamed(call, { kind: 'template', name: call.words[0] ?? '' }),
  },
  list: {
    usage: 'list',
    summary: 'List the latest runs in this channel.',
    run: async ({ core, channel }) => renderRuns(await listRuns(core, { channel }, RUNS_LISTED)),
  },
  status: onRun('status RUN', 'Show a run, step by step.', async (_, run) => {
    const receipt = renderReceipt(run);
    const { trouble } = answerOf(run);
    return { ...receipt, blocks: [...receipt.blocks, ...plainMessage(shorten(trouble.join('\n'), 2_000)).blocks] };
  }),
  why: onRun('why RUN', 'Show the skills that were considered, with their scores.', async (_, run) => renderWhy(run)),
  resume: steering('resume RUN', 'Try again what failed.', ({ ts }) => ({ do: 'resume', source: ts })),
  retry: stepChoice('retry', 'Run a failed or unknown step again.'),
  skip: stepChoice('skip', 'Go on without a failed or unknown step.'),
  settle: stepChoice('settle', 'Record that an unknown step did have its effect.'),
  cancel: steering('cancel RUN', 'Stop a run. What it has done stays.', () => ({ do: 'cancel' })),
  undo: onRun('undo RUN', 'Reverse a run that has ended.', async ({ core, runId, user, via }, run) =>
    plainMessage((await requestUndo(core, runId, run.id, { user, via })).message),
  ),
};

/** A run shows in its own channel. Elsewhere it shows only to its requester and to admins, and only privately. */
export function maySee(
  { channel, isPrivate, asker, policy }: Pick<CommandCall, 'channel' | 'isPrivate' | 'asker' | 'policy'>,
  run: Run,
): boolean {
  if (run.request.channel === channel) return true;
  return isPrivate && (run.request.user === asker.person.id || isAdmin(policy, asker.person));
}

/** A command about one run. In a thread the run may be left out, and is then the thread's latest. */
function onRun(
  usage: string,
  summary: string,
  act: (call: CommandCall, run: Run, rest: string[]) => Promise<Rendered>,
): Command {
  return {
    usage,
    summary,
    async run(call) {
      const { core, ts } = call;
      const words = call.words.map((word) => word.replaceAll('`', ''));
      const isNamed = RUN_ID.test(words[0] ?? '') || !ts;
      const id = isNamed ? words.shift() : (await earlierRuns(core.state, call, ts)).at(-1);
      if (!id) return plainMessage(`Which run? Use: ${usage}`);
      const run = RUN_ID.test(id) ? await loadRun(core.journal, id) : undefined;
      return run && maySee(call, run) ? act(call, run, words) : plainMessage(`There is no run ${id} here.`);
    },
  };
}

function steering(
  usage: string,
  summary: string,
  choose: (call: CommandCall, run: Run, rest: string[]) => Steering,
): Command {
  return onRun(usage, summary, async (call, run, rest) =>
    plainMessage((await steer(call.core, run.id, call.user, choose(call, run, rest))).message),
  );
}

/** The step may be left out when there is only one to choose for. */
function stepChoice(choice: 'retry' | 'skip' | 'settle', summary: string): Command {
  return steering(`${choice} RUN STEP`, summary, ({ ts }, run, [named]) => {
    const [only = '', ...others] = steerableSteps(run);
    return { do: choice, step: named ?? (others.length === 0 ? only : ''), source: ts };
  });
}
