import { newRunId } from '../../engine/record/request.ts';
import { UsageError } from '../../errors.ts';
import { type AdminCommand, skillOf, valuesOf } from '../../operations/builtins/admin/commands.ts';
import { follow, report } from '../follow.ts';
import { EXIT, print, printJson, tell } from '../output.ts';
import { tableText } from '../run-text.ts';
import { withSession } from '../session.ts';

/** Typing the command is the confirmation. */
export async function administer(
  command: AdminCommand,
  words: unknown[],
  options: { json?: boolean },
): Promise<number> {
  const start = { id: newRunId(), uploads: [], confirm: true };
  const named = { kind: 'skill', name: skillOf(command) } as const;
  return withSession(async (session) => {
    const started = await session.call((operations) => operations.start(start, named, valuesOf(command, words)));
    if (!started.ok) throw new UsageError(started.message);
    const view = await follow(session, start.id, options);
    const [step] = Object.values(view.steps);
    if (!step || view.status === 'waiting') return report(view, options);

    const { code, message, output: data } = step;
    if (options.json) printJson({ code, message, data, run: view.id });
    else if (view.status === 'completed') print([...view.shown.tables.map(tableText), message].join('\n\n'));
    else tell(message);
    return view.status === 'completed' ? EXIT.ok : EXIT.failed;
  });
}
