import { stripVTControlCharacters } from 'node:util';
import type { Passage } from './documents.ts';

/** Long enough for most paragraphs, and short enough to quote in a thread. */
export const MAX_PASSAGE_CHARACTERS = 1000;

/** Where to cut, best first: a paragraph, a sentence, a line, a word. */
const BREAKS = [/\n\n/g, /[.!?]\s|[。！？；]/g, /\n/g, /[\s，、]/g];

/** Cuts Markdown or plain text into passages, each placed by the headings above it. */
export function splitByHeadings(text: string): Passage[] {
  const sections = [{ headings: [] as { level: number; title: string }[], lines: [] as string[] }];
  let isCode = false;
  const plain = stripVTControlCharacters(text).replaceAll('\0', '').replaceAll('\u00a0', ' ');
  for (const line of plain.split(/\r\n?|\n/)) {
    if (/^\s*(?:```|~~~)/.test(line)) isCode = !isCode;
    const [, marks, title] = (!isCode && /^(#{1,6})\s(.{1,200})$/.exec(line.trimEnd())) || [];
    const current = sections.at(-1);
    if (!marks || !title) {
      current?.lines.push(line.trimEnd());
      continue;
    }
    const above = current?.headings.filter(({ level }) => level < marks.length) ?? [];
    sections.push({ headings: [...above, { level: marks.length, title: title.trim() }], lines: [] });
  }
  return sections.flatMap(({ headings, lines }, index) => {
    const hasSubsection = (sections[index + 1]?.headings.length ?? 0) > headings.length;
    // A heading with nothing under it would otherwise never be found.
    const body = lines.join('\n').trim() || (hasSubsection ? '' : (headings.at(-1)?.title ?? ''));
    return splitText(body, headings.map(({ title }) => title).join(' > '));
  });
}

export function splitText(text: string, location: string, maxCharacters = MAX_PASSAGE_CHARACTERS): Passage[] {
  const passages: Passage[] = [];
  for (let start = 0; start < text.length; ) {
    const window = text.slice(start, start + maxCharacters);
    const length = start + window.length === text.length ? window.length : cutPoint(window);
    const part = window.slice(0, length).trim();
    if (part !== '') passages.push({ location, text: part });
    start += length;
  }
  return passages;
}

function cutPoint(window: string): number {
  for (const pattern of BREAKS) {
    const last = [...window.matchAll(pattern)].at(-1);
    if (last && last.index > window.length / 4) return last.index + last[0].length;
  }
  const splitsCharacter = /[\ud800-\udbff]$/.test(window);
  return splitsCharacter ? window.length - 1 : window.length;
}
