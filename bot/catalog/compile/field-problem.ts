import { readFileSync } from 'node:fs';
import type { Problem } from '../registry/registry.ts';

/** A problem with a field of skill.ts or skill.yaml, at the line that sets it, or else the nearest field around it. */
export function fieldProblem(file: string, field: string, message: string): Problem {
  const lines = readFileSync(file, 'utf8').split('\n');
  const [outer = '', ...inner] = field.split('.');
  const mentions = (key: string): { line: number; column: number }[] =>
    lines.flatMap((text, index) => {
      const column = [...text.matchAll(/(?<=^\s*|[{,]\s*)["']?(\w+)["']?\s*[:(]/g)].find((m) => m[1] === key)?.index;
      return column === undefined ? [] : [{ line: index + 1, column }];
    });

  // A parameter may share its name with a field, but is nested more deeply.
  let line = mentions(outer).sort((a, b) => a.column - b.column)[0]?.line;
  for (const key of inner) {
    const from = line ?? Number.POSITIVE_INFINITY;
    line = mentions(key).find((mention) => mention.line >= from)?.line ?? line;
  }
  return { file, line, field, message };
}
