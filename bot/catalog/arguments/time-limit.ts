import { createContext, Script } from 'node:vm';

const FIRST_SLICE_MS = 20;
const context = createContext({ work: undefined });
const script = new Script('work()');

/**
 * The result of `work`, or undefined if it needs more processor time than `limitMs`. This is the one way to interrupt
 * a regular expression that backtracks. `work` may be cut off and started again, so it must be safe to repeat.
 */
export function withinTime<Result extends object>(limitMs: number, work: () => Result): Result | undefined {
  for (let sliceMs = FIRST_SLICE_MS; ; sliceMs = Math.max(limitMs, 2 * sliceMs)) {
    const before = process.cpuUsage();
    context.work = work;
    try {
      return script.runInContext(context, { timeout: Math.ceil(sliceMs) });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    } finally {
      context.work = undefined;
    }
    // The clock also runs while a busy machine serves others, and one pause may be the garbage collector's.
    const { user, system } = process.cpuUsage(before);
    if (sliceMs > FIRST_SLICE_MS && (user + system) / 1000 >= limitMs / 2) return undefined;
  }
}
