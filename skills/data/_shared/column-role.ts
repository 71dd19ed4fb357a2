import type { Column } from './column.ts';

const ID_NAME = /(?:^|[\s_.-])(?:id|no\.?|number|ref|key|uuid|guid|e-?mail|phone)$|#$|编号|序号|单号|工号|电话|邮箱/i;
const CODE_NAME = /(?:^|[\s_.-])(?:code|zip|year)$|年份/i;
const RATIO_NAME = /(?:^|[\s_.(-])(?:pct|percent|percentage|rate|ratio)(?:$|[\s_.)-])|%|率|占比|百分比/i;

/** Whether adding up the column means something, as it does not for IDs and years. */
export function isMeasure({ type, name }: Column): boolean {
  return type === 'number' && !isIdentifier({ name }) && !CODE_NAME.test(spaced(name));
}

/** Whether its name says that it tells rows apart, so that grouping by it means nothing. */
export function isIdentifier({ name }: Pick<Column, 'name'>): boolean {
  return ID_NAME.test(spaced(name));
}

/** Percentages and rates can be averaged, but their sum means nothing. */
export function isRatio({ name, unit }: Column): boolean {
  return unit === '%' || RATIO_NAME.test(spaced(name));
}

/** `orderID` gives `order ID`. */
function spaced(name: string): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])|(?<=\p{Script=Han})(?=[A-Z])/gu, ' ');
}
