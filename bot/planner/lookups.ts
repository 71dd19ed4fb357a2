import type { Input } from '../catalog/registry/json-schema.ts';
import { estimateTokens } from './model/model.ts';
import { toolsOn } from './neighbours.ts';
import { BadCall, valueAt } from './references.ts';
import { clip, withFileNames } from './summary.ts';
import type { Planning } from './transcript.ts';

const MAX_FOUND = 6;
const PAGE_CHARACTERS = 4000;
/** Chinese takes a token for each character, so its pages are shorter. */
const PAGE_TOKENS = 1200;

/** Puts what it finds on offer for the rest of the run. */
export async function searchSkills({ brief, names, transcript }: Planning, { query }: Input): Promise<string> {
  const shortlist = await brief.search(String(query));
  const found = toolsOn(shortlist, brief.tools).slice(0, MAX_FOUND);
  transcript.found.unshift(...found.map(({ id }) => id));
  const skills = found.map((tool) => ({ name: names.of(tool), description: clip(tool.description, 160) }));
  return JSON.stringify({ likely_match: shortlist.fits, now_offered: skills });
}

export function readResult({ known }: Planning, input: Input): string {
  const step = String(input.step);
  const output = valueAt(known.results, step, '');
  if (known.results.get(step)?.private) throw new BadCall(`The result of ${step} is private. Pass it by reference.`);
  const path = String(input.path ?? '').replace(/^(steps\.\w+\.)?output\b/, '');
  const value = path ? valueAt(known.results, step, path) : output;
  const text = typeof value === 'string' ? value : withFileNames(value, known);
  const from = Number(input.offset ?? 0);
  const share = Math.min(1, PAGE_TOKENS / estimateTokens(text.slice(from, from + PAGE_CHARACTERS)));
  const end = from + Math.floor(share * PAGE_CHARACTERS);
  // The page ends between characters, never inside a surrogate pair.
  const to = /[\udc00-\udfff]/.test(text.charAt(end)) ? end + 1 : end;
  return JSON.stringify({ step, data: text.slice(from, to), next_offset: to < text.length ? to : undefined });
}
