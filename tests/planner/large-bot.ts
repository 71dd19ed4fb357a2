import { createPlanner } from '../../bot/planner/create-planner.ts';
import { estimateTokens, type Prompt } from '../../bot/planner/model/model.ts';
import { functionNames } from '../../bot/planner/names.ts';
import type { Tool } from '../../bot/planner/planner.ts';
import { createRouter } from '../../bot/planner/router/create-router.ts';
import { byDomain } from '../../bot/planner/skill-index.ts';
import { briefFor } from '../../bot/workbench/eval/score-planning.ts';

export function generatedTools(count: number, domains: number): Tool[] {
  const parameter = { type: 'string', description: 'Says which of the records is meant, by its name or its number.' };
  return Array.from({ length: count }, (_, index) => ({
    id: `system${index % domains}.look_up_record_${index}`,
    description: `Looks up a record of kind ${index} in system ${index % domains}, and returns all of its fields.`,
    effect: 'none',
    input: { type: 'object', properties: Object.fromEntries([...'abcdef'].map((name) => [name, parameter])) },
  }));
}

/** The planner over a large catalog, with the default context and a model that `reply` plays. */
export function largeBot(catalog: Tool[]) {
  const tools = new Map(catalog.map((tool) => [tool.id, tool]));
  const [router, names] = [createRouter(catalog), functionNames(tools)];
  const domains = [...byDomain(catalog)];

  async function plan(text: string, reply: (prompt: Prompt) => object | undefined) {
    let count = 0;
    const complete = async (prompt: Prompt) => {
      const search = reply(prompt);
      const calls = search ? [{ id: `call${count++}`, name: 'search_skills', arguments: JSON.stringify(search) }] : [];
      return { text: 'Ok.', calls, truncated: false, tokens: { prompt: 0, completion: 0 } };
    };
    const brief = briefFor({ text, skills: [] }, tools, router, await router.shortlist({ text }));
    await createPlanner({ name: 'played', promptTokens: 119_808, complete })(brief);
    return count;
  }

  return {
    async firstPromptTokens(text: string) {
      let tokens = 0;
      await plan(text, (prompt) => {
        tokens = estimateTokens(prompt);
        return undefined;
      });
      return tokens;
    },

    /** For a request that is no help to the router, by using only names that a prompt has shown. */
    callsToReach(tool: Tool) {
      const [name, domain] = [names.of(tool), domains.find(([, own]) => own.includes(tool))[0]];
      return plan('hello', ({ system, messages, tools: offered }) => {
        if (offered.some((it) => it.name === name)) return undefined;
        const words = new Set([system, ...messages.map(({ text }) => text)].join(' ').split(/[\s,:]+/));
        if (words.has(name)) return { query: name };
        return words.has(domain) ? { domain } : {};
      });
    },
  };
}
