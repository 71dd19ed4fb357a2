import { createInterface } from 'node:readline';
import { UsageError } from '../../../errors.ts';
import { tell } from '../../output.ts';

/** Throws a `UsageError` where there is nobody to ask. */
export async function agreesToLive(channel: string, stage: string | undefined): Promise<boolean> {
  const bot = stage === undefined ? "this machine's bot" : `the stage ${stage}`;
  const plan =
    `This has ${bot} post a few messages and files in ${channel}, where its members will see them, and then delete them. ` +
    'It also runs a skill that changes nothing, and sends the model a few small requests and one of up to 120,000 tokens.';
  if (!process.stdin.isTTY)
    throw new UsageError(`${plan}\nThere is no terminal to ask on, so nothing was done. Add --yes to agree.`);

  tell(plan);
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    // Ctrl-C and Ctrl-D close it.
    lines.on('close', () => resolve('')).question('Go on? [y/N] ', resolve);
  });
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}
