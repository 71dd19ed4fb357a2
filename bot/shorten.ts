/** Cuts between characters: half a surrogate pair makes some servers refuse a whole request. */
export function startOf(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
}

/** At most `limit` characters, with a mark where it was cut. */
export function shorten(text: string, limit: number): string {
  return text.length <= limit ? text : `${startOf(text, limit - 1)}…`;
}
