import type { Readable } from 'node:stream';

/** Node's own line reader would hold an endless line in memory. */
const MAX_LINE_CHARS = 64 * 1024;

/** Calls `onLine` with each line of a process's output. A very long line is withheld, since a cut could split a secret. */
export function readLines(output: Readable, onLine: (line: string) => void): void {
  let line = '';
  function flush(): void {
    if (line.length > MAX_LINE_CHARS) onLine(`[a line of over ${MAX_LINE_CHARS} characters was left out]`);
    else if (line.trim()) onLine(line.trimEnd());
    line = '';
  }

  output.setEncoding('utf8').on('end', flush);
  output.on('data', (chunk: string) => {
    for (const [index, part] of chunk.split('\n').entries()) {
      if (index > 0) flush();
      if (line.length <= MAX_LINE_CHARS) line += part;
    }
  });
}
