import type { Dialect } from './protocol.ts';

const UNKNOWN = /unsupported|not support|unrecognized|unknown|not permitted|not allowed/i;

/** How to word a request that was refused, if the refusal says. Each change is one that has not been tried. */
export function rewording(status: number, said: string, dialect: Dialect): Partial<Dialect> | undefined {
  const { limitName, protocol, protocolChoice, toolReasoning, effort } = dialect;
  if (said.includes(limitName) && UNKNOWN.test(said)) {
    return { limitName: limitName === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens' };
  }
  if (protocol === 'responses' && protocolChoice === 'tried' && (status === 404 || status === 405)) {
    return { protocol: 'chat', protocolChoice: 'fixed', toolReasoning: 'off' };
  }
  if (refusesToolsOnChat(said, dialect)) {
    // Some models take tools there with reasoning off, which makes them worse planners. So that is the last resort.
    if (protocolChoice === 'open') return { protocol: 'responses', protocolChoice: 'tried' };
    return toolReasoning ? undefined : { toolReasoning: 'off' };
  }
  if (/\bnone\b/.test(said) && UNKNOWN.test(said) && (effort === 'none' || toolReasoning === 'off')) {
    return { effort: effort === 'none' ? undefined : effort, toolReasoning: toolReasoning && 'needed' };
  }
  return ofReasoning(said, dialect);
}

export function refusesToolsOnChat(said: string, { protocol }: Dialect): boolean {
  return (
    protocol === 'chat' &&
    /tools.*reasoning(?!_(content|details))|reasoning(?!_(content|details)).*tools|v1\/responses|responses api/i.test(
      said,
    )
  );
}

/** One server wants reasoning even on replies that had none. Another cannot take any, or not another's. */
function ofReasoning(said: string, { returnsReasoning: now }: Dialect): Partial<Dialect> | undefined {
  if (!/reasoning_(content|details)|encrypted[_ ]content|['"`]include\b/i.test(said)) return undefined;
  const returnsReasoning = /missing|passed back|required/i.test(said) ? 'always' : 'never';
  return returnsReasoning === now ? undefined : { returnsReasoning };
}
