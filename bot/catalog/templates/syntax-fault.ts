import { type Expression, TypeGuards, type Value } from 'liquidjs';
import { messageOf } from '../../errors.ts';
import { FILTERS } from './liquid.ts';
import { expressionsOf, parse } from './parse-text.ts';
import { suggestion } from './suggestion.ts';

const OPERATORS =
  'The operators are == != < <= > >= contains and or not, text goes in quotes, and parentheses cannot open with not.';
const TAGS =
  'The tags are {% for x in list %} … {% endfor %} and {% if x %} … {% elsif y %} … {% else %} … {% endif %}.';

/** What is wrong with the expressions in a text, with the fix. Undefined if they parse. */
export function syntaxFault(text: string): string | undefined {
  try {
    return expressionsOf(parse(text))
      .map(([{ value, written }]) => faultIn(value, written))
      .find(Boolean);
  } catch (error) {
    const cause = messageOf(error).replace(/, line:\d+, col:\d+$/, '');
    const filter = /^undefined filter: (.*)/.exec(cause)?.[1];
    if (/&&|\|\|/.test(text)) return `There is no && or ||. Write the words: a and b, a or b. ${OPERATORS}`;
    if (filter) return unknownFilter(filter);
    if (/\btags?\b|\{%/.test(cause)) return `The text cannot be read: ${cause}. ${TAGS}`;
    return `The expression cannot be read: ${cause}. ${OPERATORS}`;
  }
}

/** What is wrong with an `if`, beside its syntax. */
export const TEXT_AS_CONDITION = 'This is text, which always holds. Put the whole condition inside one pair of {{ }}.';

function unknownFilter(name: string): string {
  return `There is no filter "${name}". ${suggestion(name, [...FILTERS])}`;
}

/** Liquid checks neither a group's filters nor any expression's shape until it is used. */
function faultIn(
  { initial, filters }: { initial: Expression; filters: Pick<Value['filters'][number], 'name' | 'args'>[] },
  written: string,
): string | undefined {
  if (!isBalanced(initial)) return `${written} is not one expression. ${OPERATORS}`;
  if (mixesAndWithOr(initial)) {
    return `${written} has two readings. Add parentheses: (a and b) or c, or else a and (b or c).`;
  }
  const unknown = filters.find(({ name }) => !FILTERS.has(name));
  if (unknown) return unknownFilter(unknown.name);
  const groups = [...initial.postfix, ...filters.flatMap(({ args }) => args.flat())];
  return (
    groups.map((group) => TypeGuards.isFilteredValueToken(group) && faultIn(group, written)).find(Boolean) || undefined
  );
}

/** Liquid takes `a b` and `a ==` without complaint, and gives a value that nobody meant. */
function isBalanced({ postfix }: Expression): boolean {
  let operands = 0;
  for (const token of postfix) {
    if (!TypeGuards.isOperatorToken(token)) operands += 1;
    else if (token.operator !== 'not') operands -= 1;
    if (operands < 1) return false;
  }
  return operands === 1;
}

/** Liquid groups from the right, which differs from the usual precedence just where an `or` follows an `and`. */
function mixesAndWithOr({ postfix }: Expression): boolean {
  const operators = postfix.filter(TypeGuards.isOperatorToken).toSorted((a, b) => a.begin - b.begin);
  const names = operators.map(({ operator }) => operator);
  return names.includes('and') && names.indexOf('and') < names.lastIndexOf('or');
}
