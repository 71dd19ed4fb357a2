import type { RunView } from '../engine/report/view.ts';
import type { Operator } from '../operations/operator.ts';
import type { Progress } from '../operations/showing.ts';
import { EXIT, print, printJson, tell } from './output.ts';
import { describeRun, stepLine } from './run-text.ts';
import { saveFiles } from './save-files.ts';
import type { Session } from './session.ts';

export interface ResultOptions {
  json?: boolean;
  /** The folder for returned files. */
  out?: string;
}

/** Follows a run until it ends or waits on a person, then saves its files. On a terminal it shows each change. */
export async function follow(session: Session, id: string, { out }: ResultOptions): Promise<RunView> {
  const interrupted = (): void => {
    tell(`\nRun ${id} is still open. Go on with \`skillhand project resume ${id}\`, or \`cancel\` it.`);
    process.kill(process.pid, 'SIGINT');
  };
  process.once('SIGINT', interrupted);
  const shown = new Map<string, string>();
  let driving: Operator | undefined;
  let progress: Progress | undefined;
  while (!progress?.isAtRest) {
    const length = progress?.length ?? 0;
    progress = await session.call(async (operations) => {
      if (operations !== driving) await operations.wake(id);
      driving = operations;
      return operations.progress(id, length);
    });
    if (process.stderr.isTTY && !progress.isAtRest) showChanges(progress.view, shown);
  }
  process.off('SIGINT', interrupted);

  if (out) await saveFiles(session, progress.files, out);
  else if (progress.files.length > 0) {
    tell(`To save ${progress.files.map(({ name }) => name).join(', ')}: skillhand project status ${id} --out DIR`);
  }
  return progress.view;
}

/** Prints a run, and returns the exit status that it stands for. */
export function report(view: RunView, { json }: ResultOptions): number {
  if (json) printJson(view);
  else print(describeRun(view));
  return exitOf(view);
}

export function exitOf({ status }: RunView): number {
  if (status === 'waiting') return EXIT.waiting;
  return status === 'completed' ? EXIT.ok : EXIT.failed;
}

function showChanges({ steps }: RunView, shown: Map<string, string>): void {
  for (const [name, step] of Object.entries(steps).filter(([, { status }]) => status !== 'pending')) {
    const line = stepLine(name, step).join('  ');
    if (shown.get(name) !== line) tell(line);
    shown.set(name, line);
  }
}
