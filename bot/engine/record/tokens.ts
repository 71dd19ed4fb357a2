import type { Run } from './run.ts';

export interface Tokens {
  prompt: number;
  completion: number;
}

/** The one skill that calls the model. Its output says what that took. */
const SUMMARIZE = 'text.summarize';

/** What a run's planning and summaries took, as the model's server counted it. */
export function tokensOf({ rounds, steps }: Run): Tokens {
  const summaries = [...steps.values()].flatMap(({ spec, output }) =>
    spec.kind === 'call' && spec.skill.startsWith(SUMMARIZE) ? summaryTokens(output) : [],
  );
  return [...rounds.flatMap(({ tokens }) => tokens ?? []), ...summaries].reduce(
    (sum, { prompt, completion }) => ({ prompt: sum.prompt + prompt, completion: sum.completion + completion }),
    { prompt: 0, completion: 0 },
  );
}

/** Release 0.1.0 kept only the sum, which is nearly all prompt. */
function summaryTokens(output: unknown): Tokens[] {
  const { tokens, completion_tokens: completion = 0 } = Object(output);
  return typeof tokens === 'number' ? [{ prompt: tokens - completion, completion }] : [];
}
