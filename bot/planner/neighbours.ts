import type { Brief, Tool } from './planner.ts';
import type { Shortlist } from './router/router.ts';

/** A runner-up within this much of the best score might as well have been first. */
const CLOSE = 0.03;
const NEAREST = 3;

export function toolsOn({ candidates }: Shortlist, tools: Brief['tools']): Tool[] {
  return candidates.flatMap(({ id }) => tools.get(id) ?? []);
}

/** The best candidate and a close one, when mistaking them would change something. */
export function closeCall({ candidates, fits }: Shortlist, tools: Brief['tools']): [Tool, Tool] | undefined {
  const permitted = candidates.filter(({ id }) => tools.has(id));
  const bar = (permitted[0]?.score ?? 0) - CLOSE;
  const [best, ...close] = permitted.flatMap(({ id, score }) => (score >= bar ? (tools.get(id) ?? []) : []));
  const rival = best && rivalOf(best, close);
  return fits && rival ? [best, rival] : undefined;
}

/** Two skills that both change something, such as writing and deleting, differ in effect too. */
function rivalOf(best: Tool, others: Tool[]): Tool | undefined {
  return others.find((other) => best.effect !== 'none' || other.effect !== 'none');
}

export function nearestTools({ shortlist, tools }: Brief): Tool[] {
  const listed = toolsOn(shortlist, tools);
  return (listed.length > 0 ? listed : [...tools.values()]).slice(0, NEAREST);
}

export function introduce(tool: Tool): string {
  return `${tool.id}: ${firstSentence(tool)}`;
}

export function firstSentence({ description }: Tool): string {
  return description.split(/(?<=\.)\s|(?<=。)/)[0] ?? '';
}
