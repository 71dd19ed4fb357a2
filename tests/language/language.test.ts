import { execFileSync } from 'node:child_process';
import { IntlMessageFormat } from 'intl-messageformat';
import { describe, expect, test } from 'vitest';
import { withLinesRestored, withLinesStored } from '../../bot/engine/record/stored-lines.ts';
import { languageOfLocale, languageOfText } from '../../bot/language/choose.ts';
import { Line, list, MESSAGES, word } from '../../bot/language/line.ts';
import { root } from '../support/cli.ts';

const ARGUMENT_TYPES = new Set([1, 2, 3, 4, 5, 6]);

/** The names of a message's parameters, and the cases of each `select`. */
function parametersOf(message: string, language: string) {
  const walk = (elements) =>
    elements.flatMap(({ type, value, options = {}, pluralType }) => [
      ...(ARGUMENT_TYPES.has(type) ? [value] : []),
      ...(pluralType ? [] : Object.keys(options).map((name) => `${value}=${name}`)),
      ...Object.values(options).flatMap((option) => walk(option.value)),
    ]);
  return [...new Set(walk(new IntlMessageFormat(message, language, undefined, { ignoreTag: true }).getAst()))].sort();
}

const shapeOf = (language) =>
  Object.fromEntries(Object.entries(MESSAGES[language]).map(([kind, text]) => [kind, parametersOf(text, language)]));

test.each(Object.keys(MESSAGES).slice(1))('every message exists in %s, with the same parameters', (language) => {
  expect(shapeOf(language)).toEqual(shapeOf('en'));
});

test('no Chinese message was left in English', () => {
  const prose = (text) => text.replace(/`[^`]*`|\{\w+(, \w+,)?|\w+ \{/g, '');
  const untranslated = Object.entries(MESSAGES.zh).filter(
    ([, text]) => /[a-z]{3}/i.test(prose(text)) && !/\p{sc=Han}/u.test(text),
  );
  expect(untranslated).toEqual([]);
});

test('every message is used', () => {
  const pattern = "['`][a-zA-Z]+\\.[a-zA-Z_.]*['$]";
  const found = execFileSync('grep', ['-rhoE', '--exclude-dir=language', pattern, 'bot'], { cwd: root }).toString();
  const uses = new Set(found.split('\n').map((it) => it.slice(1, -1)));
  const isUsed = (kind) => kind.startsWith('list.') || uses.has(kind) || uses.has(kind.replace(/[^.]*$/, ''));
  expect(Object.keys(MESSAGES.en).filter((kind) => !isUsed(kind))).toEqual([]);
});

describe('a line in the journal', () => {
  const line = list('or', ['a', list('and', ['b', 'c'])]);
  const stored = (body) => JSON.parse(JSON.stringify(withLinesStored(body)));

  test('is English text to whoever reads the event, and is worded in any language once it is folded', () => {
    const body = stored({ result: { message: line }, round: { reading: { doubts: [line] } } });
    expect(body.result).toEqual({ message: 'a or b and c' });
    const { result, round } = withLinesRestored(body);
    expect([result.message, ...round.reading.doubts].map((it) => word(it, 'zh'))).toEqual(Array(2).fill('a 或 b 和 c'));
  });

  test('shows its English once its kind has left the catalog', () => {
    const { message } = withLinesRestored({ message: 'As it was.', lines: { message: { kind: 'gone', values: {} } } });
    expect(word(message, 'zh')).toBe('As it was.');
  });

  test("cannot be forged by a skill's data", () => {
    const data = { kind: 'list.or', values: { items: [] }, lines: { kind: { kind: 'list.or', values: {} } } };
    const { result } = withLinesRestored(stored({ result: data }));
    expect(result).toEqual(data);
    expect(result).not.toBeInstanceOf(Line);
  });
});

test.each([
  ['把上个月的销售数据做成图表，发到部门群', 'zh'],
  ['统计 sales.csv filter=quarter=Q3', 'zh'],
  ['帮我 review 一下 the pull request', 'zh'],
  ['deploy checkout service 到生产环境吧', 'zh'],
  ['翻译 "What is the plan for the rest of the year?"', 'zh'],
  ['帮助', 'zh'],
  ['统计销售数据.csv', 'zh'],
  ['summarize 上个月的销售数据.xlsx', undefined],
  ['statistics for 销售数据.csv', 'en'],
  ['what does 销售数据分析报告 mean', 'en'],
  ['translate “请帮我看一下这个问题” please', 'en'],
  ['page team=运维 now', 'en'],
  ['先月の売上をグラフにして', 'en'],
  ['ok', undefined],
  ['filter=region=华东', undefined],
  ['', undefined],
])('%j is written in %s', (text, language) => {
  expect(languageOfText(text)).toBe(language);
});

test('a locale without a catalog gets English', () => {
  expect(['zh-CN', 'zh-TW', 'ja-JP', 'constructor', undefined].map(languageOfLocale)).toEqual([
    'zh',
    'zh',
    'en',
    'en',
    'en',
  ]);
});
