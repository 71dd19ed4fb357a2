/** Who asks, and where. It is gathered once and journalled, so a replay sees what the model saw. */
export interface Context {
  requester: { id: string; email: string | null };
  /** `thread` is the timestamp of the thread that the answer goes to. */
  place: { id: string; kind: 'direct' | 'channel' | 'shared'; thread?: string };
  /** The names of the people, bots and channels that appear anywhere in this or in the request, by id. */
  names: Record<string, string>;
  /** The company's, then the channel's. Unlike all else here, they are not data. */
  instructions: string[];
  /** What the requester has asked the bot to remember, as far as it may be used here. */
  notes: string[];
  /** How many of the thread's messages were too many to keep. */
  leftOut: number;
  /** Why the thread could not be read. */
  fault?: string;
}

/** `U0123 (Ann Lee)`. The id stays, since skills need it. */
export function withName(id: string, context: Pick<Context, 'names'> | undefined): string {
  const name = context && Object.hasOwn(context.names, id) && context.names[id];
  return name ? `${id} (${name})` : id;
}

/** An id inside an address or a value is left as it is. */
export function withNamesBeside(text: string, context: Pick<Context, 'names'> | undefined): string {
  return text.replace(/(?<![/=_.-])\b[UWCG][A-Z0-9]+\b/g, (id) => withName(id, context));
}
