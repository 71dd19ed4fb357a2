import type { KnownBlock } from '@slack/types';
import { answerHoldsReceipt } from '../../engine/record/notices.ts';
import type { Run } from '../../engine/record/run.ts';
import { answerOf, type RunAnswer } from '../../engine/report/answer.ts';
import { type Translate, translator } from '../../language/line.ts';
import { shorten } from '../../shorten.ts';
import { authored, firstPieces } from '../authored.ts';
import { code, codeBlock, inertMarkdown, plain, plainWithMentions } from '../markup.ts';
import {
  actions,
  asManyAsFit,
  button,
  context,
  fallbackText,
  lengthOf,
  MESSAGE_LIMIT,
  type Rendered,
  SECTION_LIMIT,
  section,
  sections,
} from './blocks.ts';
import { renderSmallReceipt } from './receipt.ts';
import { renderTable } from './table.ts';

const WORDS_LIMIT = 6_000;
const MAX_LINES = 40;
const TEXT_LIMIT = 2_000;
const NOTES_LIMIT = 2_000;
const NOTE_LIMIT = 400;
const LEAST_SHARE = 1 / 8;

/**
 * The last message of a run: what went wrong or what came of it, and the run's id. If its parts together, once
 * escaped, are more than Slack takes, each gets a smaller `share` of its room.
 */
export function renderAnswer(run: Run, share = 1): Rendered {
  const t = translator(run.language);
  const answer = answerOf(run, run.language);
  const lines = [...answer.trouble, ...answer.summary].join('\n').split('\n');
  const words = shorten(lines.slice(0, MAX_LINES).join('\n'), (WORDS_LIMIT * share) / 2);
  const wording = answer.wording && shorten(answer.wording, WORDS_LIMIT * share);
  const results = renderResults(t, answer, TEXT_LIMIT * share);
  const missing = undelivered(t, run, answer);
  const allNotes = [...missing, ...answer.notes].map((note) => plain(shorten(note, NOTE_LIMIT)));
  const notes = asManyAsFit(allNotes, NOTES_LIMIT);
  const isCut =
    words !== lines.join('\n') || wording !== answer.wording || results.isCut || notes.length < allNotes.length;

  const name = `answer-${run.id}.txt`;
  const click = { run: run.id };
  const feedback = [
    button(':+1:', 'helpful', click),
    button(':-1:', 'unhelpful', click),
    ...(run.steps.size === 0 && wording ? [] : [button(t('button.why'), 'why', click)]),
  ];
  const receipt = answerHoldsReceipt(run) ? renderSmallReceipt(t, run) : undefined;
  const smallPrint = [
    ...notes,
    ...(isCut ? [t('answer.allInFile', { file: name })] : []),
    ...(receipt ? [] : [t('run.id', { run: code(run.id) })]),
  ];
  const shownLines = wordLines(answer, words);
  const message: Rendered = {
    text: fallbackText(answer.text, t('run.suffix', { run: run.id })),
    blocks: [
      ...sections(shownLines),
      ...(wording ? [{ type: 'markdown', text: inertMarkdown(wording) } as const] : []),
      ...results.blocks,
      ...(smallPrint.length > 0 ? [context(smallPrint.join('\n'))] : []),
      ...(receipt ? [receipt.block] : []),
      ...actions([...(run.shortlist ? feedback : []), ...(receipt?.buttons ?? [])]),
    ],
    overflow: isCut ? { name, content: [answer.text, ...missing, ...results.whole].join('\n\n') } : undefined,
  };
  const fits =
    lengthOf(message.blocks) <= MESSAGE_LIMIT &&
    [...shownLines, ...results.texts].every((it) => it.length <= SECTION_LIMIT);
  return fits || share <= LEAST_SHARE ? message : renderAnswer(run, share / 2);
}

/** `words` are as much of the trouble and the summary as there is room for. */
function wordLines({ pieces, summary, trouble, admins }: RunAnswer, words: string): string[] {
  const show = (line: string): string => plainWithMentions(line, admins);
  const lead = [...trouble, ''].join('\n');
  if (!pieces || !words.startsWith(lead)) return words.split('\n').map(show);
  const isWhole = words === lead + summary.join('\n');
  const reply = authored(isWhole ? pieces : firstPieces(pieces, words.length - lead.length - 1));
  return [...lead.split('\n').slice(0, -1).map(show), ...reply.split('\n')];
}

/** Each result's text, and one table, which is as many as a message may have. */
function renderResults(
  t: Translate,
  { texts, tables }: RunAnswer,
  room: number,
): { blocks: KnownBlock[]; texts: string[]; whole: string[]; isCut: boolean } {
  const table = tables.length > 0 ? renderTable(t, tables[0] ?? []) : undefined;
  const textLimit = Math.floor(room / Math.min(texts.length, 3));
  const shown = texts.slice(0, 3).map((text) => codeBlock(shorten(text, textLimit)));
  return {
    blocks: [...shown.map((text) => section(text)), ...(table?.blocks ?? [])],
    texts: shown,
    whole: [...texts, ...tables.map((rows) => rows.map((row) => JSON.stringify(row)).join('\n'))],
    isCut:
      texts.length > 3 || texts.some((text) => text.length > textLimit) || tables.length > 1 || (table?.isCut ?? false),
  };
}

function undelivered(t: Translate, run: Run, { files }: RunAnswer): string[] {
  return files.flatMap(({ id, name }) => {
    const { posted, failure = '', retryAt } = run.deliveries.get(`file:${id}`) ?? {};
    if (posted) return [];
    const isGivenUp = failure !== '' && retryAt === undefined;
    return t(isGivenUp ? 'file.notAttached' : 'file.notYetAttached', { file: name, reason: failure }).trim();
  });
}
