import type { JsonSchema } from '../../catalog/registry/json-schema.ts';

/** What the router knows of a skill or template. A manifest is one. */
export interface Routable {
  id: string;
  description: string;
  domain?: string;
  display_name?: string;
  not_for?: string;
  keywords?: string[];
  patterns?: string[];
  examples?: string[];
  tags?: string[];
  input?: JsonSchema;
}

export interface Query {
  text: string;
  /** The names of attached files. */
  attachments?: string[];
  /** Earlier requests in the thread, oldest first. */
  history?: string[];
  /** Leaves out what the requester may not use, or what is unhealthy. */
  allowed?: (id: string) => boolean;
  /** Asks for exactly this many candidates. Without it, the length of the list follows the scores. */
  top?: number;
}

export interface Candidate {
  id: string;
  /** From 0 to 1, best first. */
  score: number;
  /** The parts of the score, for the "why this skill" view. */
  signals: Record<string, number>;
}

export interface Shortlist {
  candidates: Candidate[];
  /** False when even the best candidate is unlikely to be what was asked for. */
  fits: boolean;
  /** The evidence behind `fits`, for the "why this skill" view. From 1 up, it is enough. */
  fit?: number;
  method: 'lexical' | 'hybrid';
}

export interface Router {
  shortlist(query: Query): Promise<Shortlist>;
  /** Starts on a text that is about to be shortlisted. */
  readAhead(text: string): void;
  /** Loads the embedding model and indexes the catalog, in the background. */
  warm(): void;
}
