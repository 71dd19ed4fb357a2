import { evalQuotedToken, TypeGuards } from 'liquidjs';
import { type Scope, shapeOf } from './check-references.ts';
import { readingOf } from './expressions.ts';
import { formsOf } from './shapes.ts';

/** Where a condition compares a value with a word that it can never be. */
export function impossibleComparisons(condition: string, scope: Scope): string[] {
  const reading = readingOf(condition);
  const tokens = reading === 'text' ? [] : reading.value.initial.postfix;
  return tokens.flatMap((token, at) => {
    if (!TypeGuards.isOperatorToken(token) || !['==', '!='].includes(token.operator)) return [];
    const sides = tokens.slice(Math.max(at - 2, 0), at);
    const [path, quoted] = [sides.find(TypeGuards.isPropertyAccessToken), sides.find(TypeGuards.isQuotedToken)];
    if (!path || !quoted) return [];
    const forms = formsOf(shapeOf(`{{ ${path.getText()} }}`, scope));
    const options = forms.flatMap((form) => form.enum ?? []);
    const isPossible =
      forms.length === 0 || forms.some((form) => !form.enum) || options.includes(evalQuotedToken(quoted));
    return isPossible
      ? []
      : [`${path.getText()} is never ${quoted.getText()}. It is one of: ${[...new Set(options)].join(', ')}.`];
  });
}
