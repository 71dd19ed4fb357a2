import { stepName } from './names.ts';
import type { Brief, Nomination, Tool } from './planner.ts';
import type { Shortlist } from './router/router.ts';

export const KNOWLEDGE_SEARCH = 'knowledge.search_knowledge';
/** What the model says in place of an answer, for the bot to keep quiet. */
export const NO_ANSWER = 'NO_ANSWER';
export const UNASKED_RULE = `This question was put to the channel, not to you. Search the documents first. Answer only from what results say, and name the source. Never ask anything back. If results do not answer it, reply ${NO_ANSWER} and nothing else.`;

const MAX_QUERY_CHARACTERS = 1000;

/** Nobody asked for work, so only single skills that change nothing are on offer. */
export function mayServeUnasked({ effect, template }: Tool): boolean {
  return effect === 'none' && !template;
}

/** A question is about its topic, so it seldom resembles the skill that searches for one. */
export function withSearchFirst(shortlist: Shortlist, tools: Brief['tools']): Shortlist {
  if (!tools.has(KNOWLEDGE_SEARCH)) return shortlist;
  const others = shortlist.candidates.filter(({ id }) => id !== KNOWLEDGE_SEARCH);
  return { ...shortlist, fits: true, candidates: [{ id: KNOWLEDGE_SEARCH, score: 1, signals: {} }, ...others] };
}

/** Without a model, the question goes to the documents as it stands. */
export function searchNominations({ text, tools }: Brief): Nomination[] {
  const tool = tools.get(KNOWLEDGE_SEARCH);
  const input = { query: text.slice(0, MAX_QUERY_CHARACTERS), top_k: 1 };
  return tool ? [{ step: stepName(tool, []), tool: tool.id, input, needs: [], askFor: [], repairs: [] }] : [];
}
