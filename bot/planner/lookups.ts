import type { Input } from '../catalog/registry/json-schema.ts';
import { estimateTokens } from './model/model.ts';
import { toolsOn } from './neighbours.ts';
import { BadCall, valueAt } from './references.ts';
import { byDomain, indexOf } from './skill-index.ts';
import { withFileNames } from './summary.ts';
import { type Page, type Planning, transcriptOf } from './transcript.ts';

const MAX_FOUND = 6;
const MAX_NAMED = 16;
/** The share of a prompt that the list of a domain may take. */
const LIST_SHARE = 0.2;

/** Lists a domain, or puts skills on offer for the rest of the run: those that the query names, or else the nearest. */
export async function searchSkills(planning: Planning, { query, domain }: Input): Promise<string> {
  const { brief, names, transcript, budgetTokens } = planning;
  const words = String(query ?? '').split(/[\s,]+/);
  const named = words.flatMap((word) => (/[._]/.test(word) || words.length === 1 ? (names.find(word) ?? []) : []));
  const listed = byDomain(brief.tools.values()).get(String(domain ?? query));
  if (named.length === 0 && (listed || !query)) {
    const tools = listed ?? [...brief.tools.values()];
    if (tools.length <= MAX_FOUND) transcript.found.unshift(...tools.map(({ id }) => id));
    return `Search again by name for any whose function you lack.\n${indexOf(tools, names, budgetTokens * LIST_SHARE)}`;
  }
  const shortlist = named.length > 0 ? undefined : await brief.search(String(query));
  const found = shortlist ? toolsOn(shortlist, brief.tools).slice(0, MAX_FOUND) : named.slice(0, MAX_NAMED);
  transcript.found.unshift(...found.map(({ id }) => id));
  return JSON.stringify({ likely_match: shortlist?.fits ?? true, now_offered: found.map(names.of) });
}

/** Checks a request to read. The page itself is cut when a prompt is made, to the room that there is then. */
export function openPage(planning: Planning, callId: string, input: Input, among: number): Page {
  const path = String(input.path ?? '').replace(/^(steps\.\w+\.)?output\b/, '');
  const page: Page = { role: 'page', callId, step: String(input.step), path, offset: Number(input.offset ?? 0), among };
  const { length } = textAt(planning, page);
  if (page.offset > 0 && page.offset >= length) throw new BadCall(`That has only ${length} characters.`);
  return page;
}

export function pageOf(planning: Planning, page: Page, maxTokens: number): string {
  const { step, offset } = page;
  const text = textAt(planning, page);
  // Chinese takes a token for each character, so its pages are shorter.
  const most = text.slice(offset, offset + maxTokens * 3.5);
  const end = offset + Math.ceil(most.length * Math.min(1, maxTokens / estimateTokens(JSON.stringify(most))));
  // The page ends between characters, never inside a surrogate pair.
  const to = /[\udc00-\udfff]/.test(text.charAt(end)) ? end + 1 : end;
  return JSON.stringify({ step, data: text.slice(offset, to), next_offset: to < text.length ? to : undefined });
}

/** Whether a page lies past all that the run has read of that value. */
export function readsOn({ brief }: Planning, { step, path, offset }: Page): boolean {
  const read = brief.rounds.flatMap((round) => transcriptOf(round).entries);
  return !read.some((it) => it.role === 'page' && it.step === step && it.path === path && it.offset >= offset);
}

function textAt({ known }: Planning, { step, path }: Page): string {
  valueAt(known.results, step, '');
  if (known.results.get(step)?.private) throw new BadCall(`The result of ${step} is private. Pass it by reference.`);
  const value = valueAt(known.results, step, path);
  return typeof value === 'string' ? value : withFileNames(value, known);
}
