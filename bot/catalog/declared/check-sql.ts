import { ManifestError } from '../registry/manifest-error.ts';
import type { SqlFields } from './fields.ts';
import type { Place } from './placeholders.ts';
import { referencesIn } from './placeholders.ts';

const FIELD = 'sql.query';
const QUOTED_OR_COMMENT = /'[^']*'|"[^"]*"|--.*|\/\*[\s\S]*?\*\/|\$([A-Za-z_]*)\$[\s\S]*?\$\1\$/g;

/** These checks catch an author's slips early. What keeps the query read-only is the server's transaction. */
export function checkSql({ query }: SqlFields): Place[] {
  const [quoted] = (query.match(QUOTED_OR_COMMENT) ?? []).flatMap(referencesIn);
  if (quoted) {
    const fix = `It is sent as a value, so write it bare, as in: name LIKE '%' || {{ ${quoted} }} || '%'.`;
    throw new ManifestError(FIELD, `{{ ${quoted} }} is inside quotes or a comment. ${fix}`);
  }
  const code = query.replace(QUOTED_OR_COMMENT, ' ');
  if (!/^[\s(]*(select|with|values|table)\b/i.test(code)) {
    throw new ManifestError(FIELD, 'must be a SELECT. For changes, configure a statement of db.db_write.');
  }
  if (/;\s*\S/.test(code)) throw new ManifestError(FIELD, 'holds several statements. Keep one.');
  if (/(?<!\w)\$\d/.test(code)) throw new ManifestError(FIELD, 'numbers a parameter. Write {{ name }} instead of $1.');
  return [{ field: FIELD, text: query, takesNull: true }];
}
