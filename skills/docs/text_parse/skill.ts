import { type Call, counted, defineSkill, type FileRef, file, SkillError, z } from 'skillhand/skill';
import { languageOf } from '../../_shared/language.ts';
import { dateOrder, type Item, item, type Status, status } from './items.ts';

const MAX_KB = 500;
const ENDINGS = ['md', 'markdown', 'txt', 'text', 'log'];

const texts = z.array(z.string());

export default defineSkill({
  version: '1.0.0',
  display_name: 'Turn notes into dated items',
  description: 'Turns notes, minutes or a work log into dated items, each marked done, to do, blocked or note.',
  not_for: 'Summarising in prose, tables of data, or text inside images and PDFs.',
  keywords: [
    ...['notes', 'parse', 'minutes', 'work log', 'action items', 'todo', 'timeline', 'dates', 'standup'],
    ...['笔记', '解析', '会议纪要', '工作记录', '待办', '事项', '时间线', '整理'],
  ],
  patterns: [
    '^(?:parse|organi[sz]e|(?:get|list|extract) the (?:action|dated) items (?:from|in)) (?:these|this|my|the) (?:meeting )?(?:notes|minutes|work log)$',
    '^(?:解析|整理)(?:一下)?(?:这[份些个])?(?:会议|工作)?(?:笔记|纪要|记录)$',

    String.raw`\b(?:parse|organi[sz]e|(?:action|dated) items (?:from|in))\b[^:\n]{0,30}\b(?:notes|minutes|work log)\b(?:[^:\n]{0,40}[:\n]\s*(?<text>\S[\s\S]*))?`,
    String.raw`\bturn (?:these|this|my|the) (?:notes|minutes) into (?:dated |action )?items(?:\s*[:\n]\s*(?<text>\S[\s\S]*))?`,
    String.raw`(?:解析|整理)[^:：\n]{0,10}(?:笔记|纪要|记录)(?:[^:：\n]{0,20}[:：\n]\s*(?<text>\S[\s\S]*))?`,
  ],
  examples: [
    'parse these notes',
    'get the action items from these meeting notes',
    'turn my notes into dated items: shipped search yesterday',
    '整理这份会议纪要',
    '解析这些笔记：昨天完成了登录页',
  ],
  runbook: 'Give text or a notes file. If the reply names an ambiguous date, ask which order is meant; do not guess.',
  limits: `${MAX_KB} KB of plain text or Markdown, with dates in English, Chinese or numbers.`,
  input: z.object({
    text: z.string().optional().describe('The notes, as text.'),
    notes: file('The notes, as a file.', ENDINGS).optional(),
    more_notes: z.array(file('More notes.', ENDINGS)).max(20).default([]).describe('Further files, read after it.'),
    today: z.iso.date().optional().describe('The day that words such as "yesterday" count from. Default: today.'),
    date_order: dateOrder.optional().describe('How to read 03/04/2026. Default: as other dates in the notes show.'),
    encoding: z.string().optional().describe('Of the file, such as gbk. Default: detected.'),
  }),
  output: z.object({
    items: z.array(item),
    by_status: z.object({ done: texts, todo: texts, blocked: texts, note: texts }).describe("The items' texts."),
    language: z.string().describe('zh, ja or en.'),
    first_date: z.string().nullable(),
    last_date: z.string().nullable(),
    unclear_dates: texts.describe('Dates that were left unread, each with its line and the reason.'),
  }),
  aliases: { text: ['content'], notes: ['file'], today: ['reference_date'] },
  effect: 'none',
  timeout_ms: 60_000,
  max_files: 0,
  packages: ['chrono-node', 'luxon', 'jschardet', 'iconv-lite'],
  warm: () => import('./parse-notes.ts'),
  async run(input, call) {
    const documents = await notesOf(input, call);
    const { parseNotes } = await import('./parse-notes.ts');
    const { timezone } = call.context;
    // Each is parsed alone, so that the last heading of one does not reach into the next.
    const parsed = documents.map((text) => parseNotes(text, { timezone, today: input.today, order: input.date_order }));
    const [items, unclear] = [parsed.flatMap((it) => it.items), parsed.flatMap((it) => it.unclear)];
    if (items.length === 0) throw new SkillError(400, 'The notes hold no items. Write one item a line.');

    const dates = items.flatMap(({ date }) => date ?? []).sort();
    const textsOf = (wanted: Status): string[] => items.filter((one) => one.status === wanted).map((one) => one.text);
    return {
      message: summarize(items, dates, unclear),
      data: {
        items,
        by_status: { done: textsOf('done'), todo: textsOf('todo'), blocked: textsOf('blocked'), note: textsOf('note') },
        language: languageOf(documents.join('\n')),
        first_date: dates.at(0) ?? null,
        last_date: dates.at(-1) ?? null,
        unclear_dates: unclear,
      },
    };
  },
});

async function notesOf(
  { text, notes, more_notes, encoding }: { text?: string; notes?: FileRef; more_notes: FileRef[]; encoding?: string },
  call: Call,
): Promise<string[]> {
  const files = [notes ?? [], more_notes].flat();
  if (text === undefined && files.length === 0)
    throw new SkillError(400, 'There are no notes. Attach a file or give the text.');
  if (files.reduce((sum, { size }) => sum + size, Buffer.byteLength(text ?? '')) > MAX_KB * 1024) {
    throw new SkillError(413, `The notes are over the limit of ${MAX_KB} KB. Send them in parts.`);
  }
  const [first, ...others] = await Promise.all(files.map((one) => call.readText(one, { encoding })));
  // Typed text comes first, so that it takes no date from the file's last heading.
  return [[text, first].filter(Boolean).join('\n'), ...others];
}

function summarize(items: Item[], dates: string[], unclear: string[]): string {
  const counts = status.options.flatMap((wanted) => {
    const count = items.filter((one) => one.status === wanted).length;
    return count > 0 ? `${count} ${{ done: 'done', todo: 'to do', blocked: 'blocked', note: 'other' }[wanted]}` : [];
  });
  const span = dates.length === 0 ? 'none dated' : `dated ${[...new Set([dates.at(0), dates.at(-1)])].join(' to ')}`;
  const more = unclear.length > 1 ? ` ${unclear.length - 1} more could not be read.` : '';
  const found = `Found ${counted(items.length, 'item')} (${counts.join(', ')}), ${span}.`;
  return unclear.length === 0 ? found : `${found} ${unclear[0]}${more}`;
}
