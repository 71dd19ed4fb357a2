import { DOMParser } from 'linkedom';
import { SURROUNDINGS } from './fetch-page.ts';

/** The little of the DOM that is used here. The project has no browser types. */
export interface PageTree {
  querySelector(selector: string): { textContent: string; getAttribute(name: string): string | null } | null;
  querySelectorAll(selector: string): { remove(): void }[];
  toString(): string;
}

/** A page without its menus and scripts, or anything else that `unwanted` selects. Check its depth first. */
export function pageTree(source: string, unwanted: string[]): PageTree {
  // A page may leave these tags out, and the parser does not supply them.
  const whole = /<body[\s>]/i.test(source)
    ? source
    : `<html><body>${source.replace(/<\/?(html|head)\b[^<>]*>/gi, '')}</body></html>`;
  const tree = new DOMParser().parseFromString(whole, 'text/html') as unknown as PageTree;
  for (const element of tree.querySelectorAll([...SURROUNDINGS, ...unwanted].join())) element.remove();
  return tree;
}
