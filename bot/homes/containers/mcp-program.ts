import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { npxPackage } from '../../catalog/mcp/file.ts';
import { readServerFile } from '../../catalog/mcp/read-server.ts';
import { UsageError } from '../../errors.ts';

const EXTRA = 'Dockerfile.extra';

/**
 * What an image needs to run a server's program: where its folder must also be, and the Dockerfile's further lines.
 * Throws if the program would not be in the image.
 */
export function programInImage(file: string): { place: string; extraLines: string } | undefined {
  const { command, domain } = readServerFile(file).server;
  if (!command) return undefined;
  const folder = dirname(file);
  const place = `skills/${domain}/${basename(folder)}/`;
  const extra = join(folder, EXTRA);
  if (existsSync(extra)) return { place, extraLines: `USER root\n${readFileSync(extra, 'utf8')}\nUSER 65534:65534\n` };

  const [program, ...args] = command;
  const script = posix.normalize(args.find((word) => !word.startsWith('-')) ?? '');
  const isThere = program === 'node' && ['node_modules/', place].some((it) => script.startsWith(it));
  if (isThere || npxPackage(command)) return { place, extraLines: '' };
  throw new UsageError(
    `${file}: command: That program would not be in the server's image. Use npx PACKAGE, or node with a script in ${place}, or install it in ${extra}.`,
  );
}
