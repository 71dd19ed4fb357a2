import type { Steering } from '../../engine/steer/steering.ts';
import { type Command, FILE, FOLLOWING, OUT, PARAM, parseJsonObject, type Typed } from './command.ts';

export const PROJECT_COMMANDS: Command[] = [
  {
    usage: 'project templates',
    summary: 'command.templates',
    run: async (operations) => ({ kind: 'templates', ...(await operations.offered()) }),
  },
  {
    usage: 'project run <template>',
    summary: 'command.run',
    options: [...FOLLOWING, PARAM, FILE, { flags: '--dry-run', description: 'the same as project dry-run' }],
    examples: ['project run data_analysis_report --file table=sales.csv --out report'],
    async run(operations, { id, files, confirm, words: [name = ''], values, options }) {
      if (options.dryRun) return { kind: 'dry_run', dry: await operations.dryRun(name, { values, files }) };
      const named = { kind: 'template', name } as const;
      return { kind: 'started', named, outcome: await operations.start({ id, files, confirm }, named, values) };
    },
  },
  {
    usage: 'project dry-run <template>',
    summary: 'command.dryRun',
    options: [
      PARAM,
      FILE,
      { flags: '--user <id>', description: 'with the rights of this Slack user, or of service:NAME' },
      { flags: '--channel <id>', description: 'as if in this channel' },
    ],
    examples: ['project dry-run temporary_access --param role=db-admin --param reason=incident --user U0123'],
    async run(operations, { words: [name = ''], values, files, options: { user, channel } }) {
      return { kind: 'dry_run', dry: await operations.dryRun(name, { values, files }, { user, channel }) };
    },
  },
  {
    usage: 'project save <run>',
    slack: ['project save RUN [NAME]'],
    summary: 'command.save',
    options: [{ flags: '--name <name>', description: "the template's name, and its file's under templates/" }],
    async run(operations, { words: [run = '', word], options: { name = word } }) {
      return { kind: 'saved', saved: await operations.save(run, name) };
    },
  },
  {
    usage: 'project list',
    summary: 'command.list',
    options: [{ flags: '--limit <count>', description: 'how many', kind: 'count', default: 100 }],
    async run(operations, { limit = 15 }) {
      const runs = await operations.list(limit + 1);
      return { kind: 'runs', runs, hasMore: runs.splice(limit).length > 0 };
    },
  },
  {
    usage: 'project status <run>',
    summary: 'command.status',
    options: [OUT],
    run: async (_, { words: [run = ''] }) => ({ kind: 'status', run }),
  },
  {
    usage: 'project why <run>',
    summary: 'command.why',
    run: async (_, { words: [run = ''] }) => ({ kind: 'why', run }),
  },
  {
    usage: 'project resume <run>',
    summary: 'command.resume',
    options: [...FOLLOWING, PARAM, FILE, { flags: '--answer <text>', description: "the reply to the run's question" }],
    run: steering(({ options: { answer }, values, files = [], confirm, source }) => {
      if (answer !== undefined) return { do: 'reply', text: answer, attachments: [] };
      const isAnswer = Object.keys(values).length + files.length > 0;
      return isAnswer ? { do: 'fill', given: { values, attachments: [] } } : { do: 'resume', confirm, source };
    }),
  },
  stepChoice('retry', 'command.retry'),
  stepChoice('skip', 'command.skip'),
  {
    ...stepChoice('settle', 'command.settle'),
    options: [...FOLLOWING, { flags: '--output <json>', description: 'what it returned' }],
  },
  {
    usage: 'project cancel <run>',
    summary: 'command.cancel',
    options: FOLLOWING,
    run: steering(() => ({ do: 'cancel' }), 'cancelled'),
  },
  {
    usage: 'project undo <run>',
    summary: 'command.undo',
    options: FOLLOWING,
    async run(operations, { id, confirm, words: [run = ''] }) {
      await operations.steerable(run);
      return { kind: 'undoing', run, outcome: await operations.undo({ id, confirm }, run) };
    },
  },
];

/** Asking for its steps also refuses a run that is out of the actor's sight. */
function steering(
  choose: (typed: Typed, steerable: string[]) => Steering,
  kind: 'steered' | 'cancelled' = 'steered',
): Command['run'] {
  return async (operations, typed) => {
    const [run = ''] = typed.words;
    const chosen = choose(typed, await operations.steerable(run));
    return { kind, run, outcome: await operations.steer(run, chosen, typed.files) };
  };
}

/** The step may be left out when there is only one to choose for. */
function stepChoice(choice: 'retry' | 'skip' | 'settle', summary: Command['summary']): Command {
  return {
    usage: `project ${choice} <run> [step]`,
    summary,
    options: FOLLOWING,
    run: steering(({ words: [, named], options: { output }, confirm, source }, [only = '', ...others]) => ({
      do: choice,
      step: named ?? (others.length === 0 ? only : ''),
      output: output === undefined ? undefined : parseJsonObject('--output', output),
      confirm,
      source,
    })),
  };
}
