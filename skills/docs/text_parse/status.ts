import type { Status } from './items.ts';

const STATUS_WORDS: [Status, string][] = [
  ['done', 'done|completed?|finished|shipped|(?:本周)?已?完成的?(?:工作|事项|情况)?|已上线'],
  ['todo', 'to[- ]?do|action(?: items?)?|next(?: steps| week| up)?|plan(?:ned|s)?'],
  ['todo', 'not (?:yet )?(?:done|completed?|finished|started)(?: yet)?|unfinished|incomplete|outstanding|pending'],
  ['todo', 'in progress|ongoing|carried over|进行中|(?:本周)?(?:尚?未|没有?|待)完成的?(?:工作|事项|任务)?'],
  ['todo', '待办(?:事项)?|(?:下周|下一步|后续)(?:工作)?(?:计划|安排)?|计划'],
  ['blocked', 'blocked|blockers?|risks?|(?:遇到的|存在的?)?(?:(?:问题|阻塞|风险|困难|卡点)[项点与和及/、]?){1,2}|受阻'],
];
const STATUS_LABELS = STATUS_WORDS.map(([status, words]) => ({
  status,
  label: new RegExp(String.raw`^(?:${words})\s*(?:[:：]\s*|$)`, 'i'),
}));

const STUCK = String.raw`\b(?:blocked (?:on|by)|(?:is|are|am|still) blocked|stuck|on hold|waiting (?:on|for))\b|卡住|卡在|卡着|被卡|受阻|阻塞|搁置|停滞|(?:无|没办?)法(?:推进|继续)|推不动|(?:还|仍|正)在?等|等待|在等`;
const DENIED = String.raw`\b(?:not|longer) |不再|没有?|[未无非]|(?:^(?:fixed|resolved)\b|修复了?|解决了?)[^,;，。；]{0,30}`;
const SINCE_MENDED = '.*(?:已经?(?:解决|修复|恢复|解除)|(?<!没有?)(?:解决|修复|修好)了)';
const FINISHING = '完成|修复|上线|发布|合并|解决|交付|提交|部署';

/** Says that the item itself is open, as "Fixed exports that are not finished" does not. */
const NOT_DONE = new RegExp(
  `^(?!(?:fixed|resolved|closed|修复|解决|处理|清理)[^,;，。；]*$).*` +
    String.raw`(?:(?:\bnot|n['’]t) (?:yet |been )*(?:done|complete|finish|start|shipped|merged|fixed)|(?:[未待]|没有?)能?(?:完成|做完|开始|上线))`,
  'i',
);

const STATUS_PHRASES: [Status, RegExp][] = [
  ['blocked', new RegExp(`(?<!${DENIED})(?:${STUCK})(?!${SINCE_MENDED})`, 'i')],
  ['todo', /^(?:todo|need to|remember to)\b|^(?:需要|计划|准备(?!了)|打算|下周|明天)/i],
  ['todo', NOT_DONE],
  ['done', /^(?:shipped|fixed|merged|released|finished|completed|deployed|launched)\b/i],
  ['done', new RegExp(`已经?(?:${FINISHING})|(?:${FINISHING}|做完|写完|修好)了|搞定|^(?:完成(?![率度])|修复)`)],
];

/** Splits off a leading label such as "TODO:". */
export function labelledStatus(text: string): { status?: Status; text: string } {
  const found = STATUS_LABELS.find(({ label }) => label.test(text));
  return { status: found?.status, text: (found && text.replace(found.label, '')) || text };
}

/** A heading's status holds for its items, unless it says done and the item says that it is not. */
export function impliedStatus(text: string, ofHeading?: Status): Status | undefined {
  if (ofHeading && !(ofHeading === 'done' && NOT_DONE.test(text))) return ofHeading;
  return STATUS_PHRASES.find(([, phrase]) => phrase.test(text))?.[0];
}
