/** A question mark that ends a sentence, and not one inside a link. */
const MARKED = /\?(?![\w=&%])|[？؟]/;
const OPENING =
  /^(?:(?:hi|hello|hey)\b[^,.!]{0,20}[,.!]\s*)?(?:how|what|where|when|why|who|which|any(?:one|body)|(?:can|could|should|do|does|is|are) (?:i|we|you|it|there|the|any\w*|some\w*))\b/i;
const CHINESE = /请问|怎么|如何|哪[里儿个些]|多少|多久|什么|有没有|能不能|可不可以|[吗呢]$/;
/** A message that opens with somebody's name is theirs to answer. */
const FOR_SOMEONE = /^(?:(?:hi|hello|hey)\W*?)?<@/i;

/** Whether a message, in Slack's markup, asks the channel something. A miss costs little: people can still mention the bot. */
export function isQuestion(text: string): boolean {
  const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`/g, '').trim();
  return !FOR_SOMEONE.test(prose) && [MARKED, OPENING, CHINESE].some((sign) => sign.test(prose));
}
