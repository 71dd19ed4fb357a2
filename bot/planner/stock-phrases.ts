const GREETING = /^(?:hi|hello|hey|good (?:morning|afternoon|evening)|[你您]好|嗨|在吗)(?: ?there)? ?/;
const HELP =
  /^(?:help(?: me)?|what (?:else )?(?:can|do) you do(?: for (?:me|us))?|(?:how can you|what can you|can you) help(?: me| us)?(?: with)?|what are your skills|帮助|你(?:都)?(?:能|会|可以)(?:帮我|为我)?(?:做|干)些?(?:什么|啥)呢?|你有(?:什么|哪些)(?:功能|技能))$/;
const YES = /^(?:y|yes|yep|ok|okay|sure|run|run it|go|go ahead|do it|是|是的|对|好|好的|可以|确认|运行)(?: please)?$/;
const NO = /^(?:n|no|nope|neither|stop|cancel|never mind|不|不是|不对|不要|不用|算了|取消)(?: thanks)?$/;

const TAKEN_BACK =
  /^(?:(?:no|wait|actually|sorry) )*(?:(?:cancel|scrap|forget|stop) (?:it|that|this)|(?:don['’]?t|do not)(?: (?:do|send|run|post)(?: it| that| this)?)?)(?: please)?$|^(?:不用|不要|别发|不要发|先别发|不用发)了?$|^(?:算了|取消)吧$/;

function bare(text: string): string {
  return text
    .toLowerCase()
    .replace(/[\s,.?!，。？！]+/g, ' ')
    .trim();
}

/** A question about what the bot can do, and nothing else but a greeting. */
export function asksForHelp(text: string): boolean {
  return HELP.test(bare(text).replace(GREETING, ''));
}

export function isGreeting(text: string): boolean {
  return bare(text).replace(GREETING, '') === '';
}

export function isThanks(text: string): boolean {
  return /^(?:(?:ok|great|perfect|好的) )?(?:thanks|thank you|thx|谢谢你?|多谢)$/.test(bare(text));
}

export function isYes(text: string): boolean {
  return YES.test(bare(text));
}

export function isNo(text: string): boolean {
  return NO.test(bare(text)) || TAKEN_BACK.test(bare(text));
}

/** It reads as a change to what was just asked for, so it needs no mention. */
export function isCorrection(text: string): boolean {
  return /^(?:no\W+)?(?:[\w.-]+=|actually\b|(?:make|change) (?:it|that)\b)|^(?:不对\W*)?[改换][成为]/i.test(text);
}
