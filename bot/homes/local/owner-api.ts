import { UsageError } from '../../errors.ts';
import { Line } from '../../language/line.ts';
import { type Operator, operatorOf } from '../../operations/operator.ts';
import type { SlackAccess } from '../../slack/workspace.ts';
import type { Keeping } from './backup/keeping.ts';
import type { LocalBot } from './local-bot.ts';

/** What a bot is connected to. A running one may have other settings than a command, as the playground's has. */
export interface Services {
  slack?: SlackAccess;
  model?: string;
}

export type Owner = Operator & Keeping & { services(): Promise<Services> };

/** All that a command can ask of the data folder's owner. What fails because nothing can be stored says so. */
export function ownerApiOf({ engine, keeping, folder, reloaded, workspace, modelName }: LocalBot): Owner {
  async function explain(cause: unknown): Promise<never> {
    const fault = cause instanceof UsageError ? undefined : await folder.fault();
    if (!fault) throw cause;
    const fix = 'Make room on its disk, or mend it. A bot that is running then recovers by itself.';
    throw new UsageError(`Cannot store anything in ${folder.path}: ${fault}. ${fix}`, { cause });
  }
  const operations = Object.entries(operatorOf(engine)).map(([name, operation]) => [
    name,
    async (...args: unknown[]) => {
      // A command may come straight after an edit or an import, and must meet it.
      await reloaded();
      return Promise.resolve(operation(...args)).then(inEnglish, explain);
    },
  ]);
  const services = async (): Promise<Services> => ({ slack: workspace?.access, model: modelName });
  return { ...Object.fromEntries(operations), ...keeping, services };
}

/** The socket carries plain data, in which a line would lose its words. The command line speaks English. */
function inEnglish(value: unknown): unknown {
  if (value instanceof Line) return String(value);
  if (Array.isArray(value)) return value.map(inEnglish);
  if (typeof value !== 'object' || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inEnglish(item)]));
}
