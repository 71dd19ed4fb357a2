import type { en } from './en.ts';

/** Simplified Chinese. Commands, ids and parameter names stay as they are typed. */
export const zh: Record<keyof typeof en, string> = {
  'list.comma': '、',
  'list.and': ' 和 ',
  'list.or': ' 或 ',
  'list.sentences': '',
  'list.lines': '\n',
};
