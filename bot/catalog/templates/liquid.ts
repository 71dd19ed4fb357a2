/** Liquid, cut down to values, filters, `for` and `if`, and bounded. */
import { Context, Drop, defaultOperators, Liquid, toValue, toValueSync } from 'liquidjs';
import { coerce } from '../arguments/coerce.ts';
import { dateFilter, type Filter } from './date-filter.ts';

/** In characters, for all the expressions of one value, and for any one thing that they make. */
const MAX_WORK = 20_000_000;
const MAX_PIECE = 6_500_000;
/** A filter takes about as long over one item of a list as over this many characters. */
const ITEM_WEIGHT = 10;

/** Each is pure and takes time in proportion to its input. */
export const FILTERS = new Set(
  `abs append at_least at_most capitalize ceil compact concat date default divided_by downcase first floor join json
   last map minus modulo plus prepend reject remove replace reverse round size slice sort split strip sum times
   truncate uniq upcase url_encode where`.split(/\s+/),
);

const ARITHMETIC = 'abs at_least at_most ceil divided_by floor minus modulo plus round times'.split(' ');

/** Liquid does not count null as `empty`, but the output of a skipped step should be. */
function equals(left: unknown, right: unknown, context: Context): boolean {
  const isEmptyWord = (side: unknown): boolean => side instanceof Drop && toValue(side) === '';
  const [a, b] = [isEmptyWord(right) ? (left ?? '') : left, isEmptyWord(left) ? (right ?? '') : right];
  // Liquid's own operators are generators, whose result must be drawn out before it can be negated.
  return toValueSync((defaultOperators['=='] as typeof equals)(a, b, context));
}

/** False, null, zero, and empty text or lists do not hold. */
export function isTrue(given: unknown): boolean {
  const value = toValue(given);
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** A loop can repeat a comparison, so one counts as much work as what it may have to go through. */
function weighedComparison(compare: typeof equals): typeof equals {
  return (left, right, context) => {
    if (Array.isArray(left)) context.memoryLimit.use(left.length);
    else if (typeof left === 'string') context.memoryLimit.use(left.length / ITEM_WEIGHT);
    return compare(left, right, context);
  };
}

export const liquid = new Liquid({
  operators: {
    ...defaultOperators,
    ...Object.fromEntries(['<', '<=', '>', '>='].map(ordering)),
    '==': weighedComparison(equals),
    '!=': weighedComparison((left, right, context) => !equals(left, right, context)),
    contains: weighedComparison(defaultOperators.contains as typeof equals),
    and: (left: unknown, right: unknown) => isTrue(left) && isTrue(right),
    or: (left: unknown, right: unknown) => isTrue(left) || isTrue(right),
    not: (operand: unknown) => !isTrue(operand),
  },
  strictFilters: true,
  ownPropertyOnly: true,
  jsTruthy: true,
  groupedExpressions: true,
  locale: 'en-US',
  parseLimit: 100_000,
});
for (const name of ARITHMETIC) liquid.registerFilter(name, onNumbers(name));
liquid.registerFilter('date', dateFilter(filterNamed('date')));
for (const name of Object.keys(liquid.filters)) {
  if (FILTERS.has(name)) liquid.registerFilter(name, weighed(filterNamed(name)));
  else delete liquid.filters[name];
}
// Nothing is assigned and nothing is included, so a text reads only what it names.
for (const name of Object.keys(liquid.tags)) if (name !== 'for' && name !== 'if') delete liquid.tags[name];

function filterNamed(name: string): Filter {
  const known = liquid.filters[name] as Filter | { handler: Filter };
  return typeof known === 'function' ? known : known.handler;
}

/** Liquid would read "1,200" as 1 and "$50" as 0. */
function numberFor(operation: string, given: unknown): number {
  const operand = toValue(given) ?? 0;
  const number = typeof operand === 'string' ? coerce(operand, 'number', {}) : operand;
  if (typeof number === 'number') return number;
  throw new Error(`${operation} needs a number, but got ${JSON.stringify(operand).slice(0, 80)}`);
}

function onNumbers(name: string): Filter {
  const filter = filterNamed(name);
  return function (value, ...args) {
    return filter.call(this, numberFor(name, value), ...args.map((operand) => numberFor(name, operand)));
  };
}

/** Text that is compared with a number must be one, or the comparison would be false both ways. */
function ordering(operator: string): [string, typeof equals] {
  const compare = defaultOperators[operator] as typeof equals;
  const beside = (side: unknown, other: unknown): unknown =>
    typeof side === 'string' && typeof other === 'number' ? numberFor(operator, side) : side;
  return [operator, (left, right, context) => compare(beside(left, right), beside(right, left), context)];
}

function weighed(filter: Filter): Filter {
  return function (value, ...args) {
    if (Array.isArray(value)) this.context.memoryLimit.use(value.length * ITEM_WEIGHT);
    return filter.call(this, value, ...args);
  };
}

/** Its `memoryLimit` throws once the expressions that share it have made too much. */
export function contextOf(scope: object): Context {
  let used = 0;
  function use(size: number): void {
    used += Math.max(size || 0, 0);
    if (size > MAX_PIECE || used > MAX_WORK) throw new Error('The expression passed its limit of size and work.');
  }
  const memoryLimit = { use } as Context['memoryLimit'];
  // Liquid would otherwise answer an absent parameter named `size` with a count.
  return new Context({ size: null, ...scope }, liquid.options, { sync: true }, { memoryLimit, liquid });
}
