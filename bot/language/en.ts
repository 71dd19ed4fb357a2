/**
 * The fixed words that people see, as ICU messages. Every other language has the same kinds with the same parameters.
 * A journal keeps the English beside each kind, so a kind may be reworded, renamed or dropped.
 */
export const en = {
  'list.comma': ', ',
  'list.and': ' and ',
  'list.or': ' or ',
  'list.sentences': ' ',
  'list.lines': '\n',
} as const;
