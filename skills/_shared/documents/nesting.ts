import { Parser } from 'htmlparser2';
import { SkillError } from 'skillhand/skill';

/** A browser's way of parsing takes time by the square of the depth, and a walk of the tree takes stack. */
const MAX_DEPTH = 400;

export function isTooDeep(html: string): boolean {
  let depth = 0;
  let isOver = false;
  function onopentagname(): void {
    isOver ||= ++depth > MAX_DEPTH;
    if (isOver) parser.pause();
  }
  const parser = new Parser({ onopentagname, onclosetag: () => void depth-- });
  parser.write(html);
  return isOver;
}

export function checkDepth(html: string, name: string): void {
  if (isTooDeep(html)) throw new SkillError(422, `${name} is nested too deeply to read. Save it as a PDF.`);
}
