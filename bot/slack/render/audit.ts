import type { Translate } from '../../language/line.ts';
import { describeRecord } from '../../operations/audit/describe.ts';
import type { AuditRecord } from '../../operations/audit/record.ts';
import { shorten } from '../../shorten.ts';
import { code, plain, who } from '../markup.ts';
import { context, fallbackText, type Rendered, section } from './blocks.ts';
import { RUN_MARKS } from './receipt.ts';
import { localTime } from './time.ts';

const LINES_SHOWN = 10;

/** `continuation` is the command that shows the next page. */
export function renderRecords(
  t: Translate,
  records: AuditRecord[],
  isPrivate: boolean,
  continuation?: string,
): Rendered {
  const more = continuation ? [context(t('audit.more', { command: code(continuation) }))] : [];
  return {
    text: fallbackText(records.map(({ id, status }) => `${id} ${status}`).join('\n')),
    blocks: [...records.map((record) => section(renderRecord(t, record, isPrivate))), ...more],
  };
}

/** Only a private reply mentions the requester, so that a search pings nobody. */
function renderRecord(t: Translate, record: AuditRecord, isPrivate: boolean): string {
  const { id, status, user, channel, requested_at: requestedAt } = record;
  const lines = describeRecord(record).map(([name, text]) => `*${name}* ${plain(shorten(text, 240))}`);
  const hidden = lines.splice(LINES_SHOWN - 1, lines.length - LINES_SHOWN).length;
  if (hidden > 0) lines.push(t('audit.moreLines', { count: hidden }));
  const asker = isPrivate ? who(user) : plain(user);
  const place = /^[CG]/.test(channel) ? `<#${channel}>` : plain(channel);
  const heading = `${RUN_MARKS[status]} ${code(id)} ${t(`heading.${status}`)} · ${t('place.in', { what: asker, place })} · ${localTime(t, Date.parse(requestedAt))}`;
  return [heading, ...lines].join('\n');
}
