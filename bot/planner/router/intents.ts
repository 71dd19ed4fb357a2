import { topicTerms } from './terms.ts';

const BOUNDARY = /[.?!;]\s|[。？！；\n]|\b(?:and|then|as well as)\b|然后|另外|并且|以及|同时|，[再并还]/i;
const MAX_INTENTS = 5;

/** The parts of a request that may each ask for something. Empty if there is only one. */
export function intentsOf(text: string): string[] {
  const parts = text
    .split(BOUNDARY)
    .map((part) => part.trim())
    .filter((part) => topicTerms(part).size >= 2 || /\b(?:it|them|this|these|that)$/.test(part));
  return parts.length > 1 ? parts.slice(0, MAX_INTENTS) : [];
}
