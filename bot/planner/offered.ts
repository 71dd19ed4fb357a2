import { endingsOf, isAccepted } from '../catalog/arguments/accepted-files.ts';
import { fileArity } from '../catalog/registry/json-schema.ts';
import { estimateTokens } from './model/model.ts';
import { toolsOn } from './neighbours.ts';
import type { Brief, Tool } from './planner.ts';
import { type Planning, transcriptOf } from './transcript.ts';

const MAX_TOOLS = 32;
const LARGE = { tools: 200, alwaysOffered: 3, tokens: 3_400 };
const READERS_OF_A_KIND = 2;
const THREAD_READER = 'slack.read_thread';
const SLACK_LINK = /\/archives\/\w+\/p\d+/;

/** The tools whose full schemas the model gets, the most wanted first. */
export function offeredTools({ brief, transcript }: Planning): Tool[] {
  const found = [...brief.rounds.map(transcriptOf), transcript].toReversed().flatMap((it) => it.found);
  return [...new Set([...found.flatMap((id) => brief.tools.get(id) ?? []), ...atFirst(brief)])].slice(0, MAX_TOOLS);
}

/** What the first prompt offered keeps its place, so that a provider's cache serves the later ones. */
export function inLastingOrder(brief: Brief, offered: Tool[]): Tool[] {
  return [...new Set([...atFirst(brief).filter((tool) => offered.includes(tool)), ...offered.toReversed()])];
}

function atFirst(brief: Brief): Tool[] {
  const { tools, history } = brief;
  const used = history.findLast(({ results }) => results.length > 0)?.results ?? [];
  return [
    ...shortlisted(brief),
    ...readersFor(brief),
    ...addressersFor(brief),
    ...used.flatMap(({ skill }) => tools.get(skill) ?? []),
  ];
}

/** A large catalog has a long index and many near misses, so there the least likely wait for a search. */
function shortlisted({ shortlist, tools }: Brief): Tool[] {
  let tokens = 0;
  return toolsOn(shortlist, tools).filter(({ description, input }, place) => {
    tokens += estimateTokens([description, input]);
    return tools.size < LARGE.tools || place < LARGE.alwaysOffered || tokens <= LARGE.tokens;
  });
}

/** A request is about its topic, so it seldom resembles the skill that opens its file or its link. */
function readersFor(brief: Brief): Tool[] {
  const messages = [brief, ...brief.history.toReversed()];
  const links = messages.flatMap(({ text, quoted = [] }) => [text, ...quoted].join('\n').match(/https?:\S+/g) ?? []);
  const readers = [...brief.tools.values()].filter(isReader);
  const takes = ({ input }: Tool, name: string): boolean => {
    const parameter = input.properties?.[input.required?.[0] ?? ''] ?? {};
    return endingsOf(parameter) !== undefined && isAccepted(parameter, name);
  };
  const kinds = messages.flatMap(({ files }) => files.map(({ name }) => readers.filter((it) => takes(it, name))));
  if (links.some((link) => !SLACK_LINK.test(link)))
    kinds.push(readers.filter((it) => it.input.required?.[0] === 'url'));
  if (links.some((link) => SLACK_LINK.test(link))) kinds.push([brief.tools.get(THREAD_READER) ?? []].flat());
  return kinds.flatMap((kind) => kind.slice(0, READERS_OF_A_KIND));
}

/** Where other people or channels are named, a request often ends in a message to them, or needs an address. */
function addressersFor({ context, tools }: Brief): Tool[] {
  const others = Object.keys(context?.names ?? {}).filter(
    (id) => id !== context?.requester.id && id !== context?.place.id,
  );
  const ids = [others.length > 0 && 'slack.send_notification', others.some((id) => /^[UW]/.test(id)) && 'slack.find'];
  return ids.flatMap((id) => (id && tools.get(id)) || []);
}

/** It needs one thing, changes nothing, and tells what it found instead of making a file of it. */
function isReader({ effect, template, input, output }: Tool): boolean {
  const makesFile = output?.required?.some((name) => fileArity(output.properties?.[name]));
  return effect === 'none' && !template && input.required?.length === 1 && !makesFile;
}
