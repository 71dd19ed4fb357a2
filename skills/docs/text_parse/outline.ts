import { stripVTControlCharacters } from 'node:util';
import type { Status } from './items.ts';

/** A heading or an item, without its Markdown marks. */
export interface Entry {
  line: number;
  text: string;
  /** 1 to 6 for a marked heading, 7 for a label such as "Done:". Absent for an item. */
  level?: number;
  isBullet: boolean;
  status?: Status;
}

export const LABEL_LEVEL = 7;

const HEADING = /^(#{1,6})\s+(.*)$/;
const LABEL =
  /^(?:\*\*([^*]{1,60})\*\*[:：]?|\*([^*\s][^*]{0,59})\*[:：]?|【(.{1,30})】|[一二三四五六七八九十]、([^:：]{1,30})|(.{1,60})[:：])$/;
const NUMBERING = /^(?:[一二三四五六七八九十\d]、|\d\. ) ?/;
const BULLET =
  /^(?:[-*+–—](?:\s+|$|(?=\p{Script=Han}))|[•◦▪·]\s*|\d{1,3}(?:[.)](?:\s+|(?=\p{Script=Han}))|[、）]\s*))/u;
const CHECKBOX = /^(?:\[( |x)\]|(☐|☑|✅|✔)\ufe0f?)\s*/i;
/** Notes typed as plain text open with such a line, and no mark. */
const TITLE = /^(?:[^，。了]{0,12}(?:周报|周(?:工作)?总结)|weekly (?:report|notes|update)|week of)[^，。]{0,40}$/i;
const RULE = /^(?:[-*_=]\s*){3,}$|^```/;

export function outline(notes: string): Entry[] {
  const entries: Entry[] = [];
  let open: Entry | undefined;
  for (const [index, raw] of notes.split(/\r\n|[\r\n\u2028]/).entries()) {
    const text = stripVTControlCharacters(raw)
      .replace(/[\0\u200b\ufeff]/g, '')
      .replace(/\s+/g, ' ')
      .trim();
    const entry = text === '' || RULE.test(text) ? undefined : entryOf(text, index + 1);
    const isWrapped = open && entry && /^\s/.test(raw) && !entry.isBullet && entry.level === undefined;
    if (open && isWrapped) {
      open.text += ` ${text}`;
      continue;
    }
    if (entry && entries.length === 0 && !entry.isBullet && TITLE.test(text)) entry.level ??= 1;
    if (entry?.text) entries.push(entry);
    open = entry?.isBullet && entry.text ? entry : undefined;
  }
  return entries;
}

function entryOf(text: string, line: number): Entry {
  const [, marks, title] = HEADING.exec(text) ?? [];
  if (marks && title)
    return { line, text: withoutBold(title).replace(NUMBERING, ''), level: marks.length, isBullet: false };

  const body = text.replace(BULLET, '');
  const box = CHECKBOX.exec(body);
  const isBullet = body !== text || box !== null;
  const label = isBullet ? undefined : LABEL.exec(text)?.slice(1).find(Boolean);
  if (label)
    return {
      line,
      text: withoutBold(label)
        .replace(NUMBERING, '')
        .replace(/[:：]$/, ''),
      level: LABEL_LEVEL,
      isBullet,
    };

  const status = box ? (/[ ☐]/.test(box[1] ?? box[2] ?? '') ? 'todo' : 'done') : undefined;
  return { line, text: withoutBold(body.replace(CHECKBOX, '')), isBullet, status };
}

function withoutBold(text: string): string {
  return text.replace(/\*\*([^*]+)\*\*/g, '$1');
}
