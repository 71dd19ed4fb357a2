import { say } from '../../../language/line.ts';
import { type Model, ModelError } from '../../../planner/model/model.ts';
import type { Tallies } from '../../../store/state/tallies.ts';
import type { Core } from '../../core.ts';
import { OPERATOR } from '../../people/directory.ts';

const DAY_MS = 86_400_000;

export class BudgetError extends ModelError {}

/**
 * The model as one person may use it. Each call is checked first and charged after, in the state table under
 * `tokens#DAY`, so calls that are under way together can pass a budget by their own size.
 */
export function withinBudget(
  core: Pick<Core, 'config' | 'now' | 'log' | 'finishLater'>,
  tallies: Tallies,
  model: Model,
  user: string,
): Model {
  const { now, log, finishLater } = core;
  return {
    name: model.name,
    promptTokens: model.promptTokens,
    async complete(prompt) {
      const { day, budgets, spent } = await readBudgets(core, tallies, user);
      const empty = budgets.find(({ most }, index) => (spent[index] ?? 0) >= most);
      if (empty) {
        throw new BudgetError(say('limit.tokens', { whose: empty.whose, most: empty.most.toLocaleString('en') }));
      }

      const completion = await model.complete(prompt);
      const charge = (total = 0): number => total + completion.tokens.prompt + completion.tokens.completion;
      const charges = budgets.map(({ key }) => tallies.update(day, key, charge, { expiresAt: now() + DAY_MS }));
      // The reply is paid for, and throwing it away would only buy another.
      await finishLater(
        Promise.all(charges).catch((err: unknown) => log.warn({ err, user }, 'Tokens were not counted')),
      );
      return completion;
    },
  };
}

export async function readBudgets(
  { config, now }: Pick<Core, 'config' | 'now'>,
  tallies: Tallies,
  user: string,
): Promise<{ day: string; budgets: { key: string; whose: string; most: number }[]; spent: (number | undefined)[] }> {
  const day = `tokens#${new Date(now()).toISOString().slice(0, 10)}`;
  const { user_tokens_per_day, workspace_tokens_per_day } = config().limits;
  const budgets = [
    { key: 'workspace', whose: 'workspace', most: workspace_tokens_per_day },
    ...(user === OPERATOR ? [] : [{ key: `user#${user}`, whose: 'user', most: user_tokens_per_day }]),
  ];
  return { day, budgets, spent: await Promise.all(budgets.map(({ key }) => tallies.get<number>(day, key))) };
}
