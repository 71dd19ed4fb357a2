import { shorten } from '../shorten.ts';
import { estimateTokens } from './model/model.ts';
import type { FunctionNames } from './names.ts';
import { firstSentence } from './neighbours.ts';
import type { Tool } from './planner.ts';

const MAX_SENTENCE_CHARACTERS = 140;
const SAMPLES = 3;

/** All of these tools in as much detail as fits: a line each, then names alone, then only their domains. */
export function indexOf(tools: Tool[], names: FunctionNames, maxTokens: number): string {
  const domains = [...byDomain(tools)];
  const shortened = (samples: number) => (): string[] =>
    domains.map(([domain, own]) => {
      const some = own.slice(0, samples).map(names.of).join(', ');
      return own.length <= samples ? some : `Domain ${domain}: ${own.length} skills${some && `, such as ${some}`}`;
    });
  const forms = [
    () => tools.map((tool) => `${names.of(tool)}: ${shorten(firstSentence(tool), MAX_SENTENCE_CHARACTERS)}`),
    shortened(Number.POSITIVE_INFINITY),
    shortened(SAMPLES),
    shortened(1),
    () => [`Domains: ${domains.map(([domain]) => domain).join(', ')}`],
  ];
  for (const form of forms) {
    const index = form().join('\n');
    if (estimateTokens(index) <= maxTokens) return index;
  }
  return `${tools.length} skills, which are too many to list.`;
}

export function byDomain(tools: Iterable<Tool>): Map<string, Tool[]> {
  const domains = new Map<string, Tool[]>();
  for (const tool of tools) {
    const domain = tool.domain ?? /^([^.]+)\./.exec(tool.id)?.[1] ?? 'other';
    if (!domains.get(domain)?.push(tool)) domains.set(domain, [tool]);
  }
  return domains;
}
