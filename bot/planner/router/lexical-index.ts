import type { JsonSchema } from '../../catalog/registry/json-schema.ts';
import { isRecord } from '../../is-record.ts';
import { type Field, indexBm25 } from './bm25.ts';
import { MAX_PATTERN_CHARACTERS, matchingPatterns } from './patterns.ts';
import type { Routable } from './router.ts';
import { isChinese, termsOf, topicTerms } from './terms.ts';

/** What the words of a request say of each skill, in catalog order, from 0 to 1. */
export interface LexicalScores {
  text: Float32Array;
  not_for: Float32Array;
  pattern: Float32Array;
}

/** A BM25 score of this size counts half. One chance word then counts little, and many rare ones can outweigh meaning. */
const HALF_SCORE = 30;

export function indexWords(catalog: Routable[]): (text: string) => LexicalScores {
  const positive = indexBm25(catalog.map(fieldsOf));
  const negative = indexBm25(catalog.map(excludedTopics));
  const patterns = catalog.flatMap((skill, index) => (skill.patterns ?? []).map((source) => ({ index, source })));
  const sources = patterns.map(({ source }) => source);

  return (text) => {
    const terms = termsOf(text);
    const scores = { text: positive(terms), not_for: negative(terms), pattern: new Float32Array(catalog.length) };
    let best = 0;
    for (let index = 0; index < catalog.length; index++) best = Math.max(best, scores.text[index] as number);
    const scale = best + HALF_SCORE;
    for (let index = 0; index < catalog.length; index++) {
      scores.text[index] = (scores.text[index] as number) / scale;
      scores.not_for[index] = Math.min(1, (scores.not_for[index] as number) / scale);
    }
    const matched = matchingPatterns(sources, text.slice(0, MAX_PATTERN_CHARACTERS).trim());
    for (const { index, source } of patterns) if (matched.has(source)) scores.pattern[index] = 1;
    return scores;
  };
}

/**
 * How much of a request a skill's own words account for. A word of its name or of a whole keyword counts 1, and any
 * other a half. The sum is divided by the root of the request's length, since long requests are mostly arguments.
 */
export function coverage(skill: Routable, text: string): number {
  const asked = topicTerms(text);
  const keywords = (skill.keywords ?? []).map((keyword) => [...topicTerms(keyword)]);
  const matchedKeywords = keywords.filter((terms) => terms.every((term) => asked.has(term)));
  const strong = new Set([...topicTerms(nameOf(skill)), ...matchedKeywords.flat()]);
  const weak = topicTerms(proseOf(skill));

  let matched = 0;
  let length = 0;
  for (const term of asked) {
    if (strong.has(term)) matched += 1;
    else if (weak.has(term)) matched += 0.5;
    // About every second pair of Chinese characters straddles two words.
    length += isChinese(term) ? 0.5 : 1;
  }
  return matched / Math.sqrt(Math.max(2, length));
}

function nameOf(skill: Routable): string {
  return `${skill.id} ${skill.display_name ?? ''}`;
}

function proseOf(skill: Routable): string {
  return [skill.description, skill.domain, skill.tags, skill.examples].flat().join('\n');
}

function fieldsOf(skill: Routable): Field[] {
  return [
    { terms: termsOf([nameOf(skill), skill.keywords].flat().join('\n')), weight: 1.5 },
    { terms: termsOf(`${proseOf(skill)}\n${schemaText(skill.input)}`), weight: 1 },
  ];
}

/** "Not for editing images" must not count against "images" if the skill is about images. */
function excludedTopics(skill: Routable): Field[] {
  if (!skill.not_for) return [];
  const own = topicTerms([nameOf(skill), proseOf(skill), skill.keywords].flat().join('\n'));
  return [{ terms: [...topicTerms(skill.not_for)].filter((term) => !own.has(term)), weight: 1 }];
}

function schemaText(schema: JsonSchema | undefined): string {
  if (!isRecord(schema)) return '';
  // Every file has the same properties, which say nothing of the skill.
  const properties = schema.format === 'file' ? [] : Object.entries(schema.properties ?? {});
  const nested = properties.flatMap(([name, child]) => [name, schemaText(child)]);
  const variants = [schema.items, schema.anyOf].flat().map(schemaText);
  return [schema.description, schema.enum, nested, variants].flat().join('\n');
}
