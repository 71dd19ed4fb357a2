import { writeFile } from 'node:fs/promises';
import { SkillError } from 'skillhand/skill';
import { listed } from '../../_shared/wording.ts';
import { type Database, listOf, literal } from './database.ts';
import { MAX_COLUMNS, MAX_JSON_MB } from './options.ts';
import { refuseOver, type Source, TYPED, tooLarge } from './source.ts';

/** One whole object on the first line, and another starting on the next. */
const JSON_LINES = /^\s*\{.*\}[ \t]*[\r\n]\s*\{/;
const TEXT_OR_LONG_FRACTION = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\d.])(-?(?=[\d.]{17})\d+\.\d+(?![\deE]))/g;

export async function jsonSource(db: Database, label: string, bytes: Buffer): Promise<Source> {
  const given = bytes.toString().replace(/^\ufeff/, '');
  const isLines = JSON_LINES.test(given.slice(0, 1e6)) || (/\.(jsonl|ndjson)$/i.test(label) && !/^\s*\[/.test(given));
  if (!isLines) refuseOver(MAX_JSON_MB, bytes.length, label);
  // DuckDB keeps every digit of a whole number, but would pass a fraction through a float.
  const isExact = (digits?: string): boolean => !digits || String(Number(digits)) === digits;
  const text = /[\d.]{17}/.test(given)
    ? given.replace(TEXT_OR_LONG_FRACTION, (token, digits) => (isExact(digits) ? token : `"${digits}"`))
    : given;
  const records = await (isLines ? loadLines : loadDocument)(db, label, text);

  const lineWord = isLines ? 'line' : 'record';
  const [structure, size, widest, stray] = await db.row<[string, number, number, number]>(
    `SELECT coalesce(json_group_structure(json), '{}'), count(*)::INT, max(json_array_length(json))::INT,
      min(line) FILTER (NOT json ^@ '{')::INT FROM ${records}`,
  );
  const areLists = structure.startsWith('[');
  if (stray && !areLists) {
    throw new SkillError(422, `In ${label}, ${lineWord} ${stray} is not an object such as {"region": "East"}.`);
  }
  const [keys] = await db.row<[string[]]>(`SELECT json_keys(${literal(structure)})`);
  const paths = areLists ? Array.from({ length: widest }, (_, at) => [`${at}`]) : leaves(JSON.parse(structure), keys);
  if (paths.length > MAX_COLUMNS) throw tooLarge(label, MAX_COLUMNS, 'columns');
  if (paths.length === 0) throw new SkillError(422, `There is nothing in ${label}: it is empty.`);

  const escaped = (key: string): string => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
  const pointers = listOf(paths.map((path) => path.map(escaped).join('')));
  const cells = paths.map((_, at) => `c${at}`);
  const [table, values] = [db.newName(), cells.map((cell, at) => `${cellSql(at + 1)} AS ${cell}`)];
  await db.rows(`CREATE TABLE ${table} AS SELECT line, ${values} FROM (SELECT line, json_type(json, ${pointers}) AS types,
    json_extract_string(json, ${pointers}) AS texts FROM ${records}); DROP TABLE ${records}`);
  const header = areLists ? undefined : paths.map((path) => path.join('.'));
  return { label, lineWord, notes: [], table, cells, size, line: 'line', header };
}

/** NaN and Infinity, which Python writes, count as missing. */
function cellSql(at: number): string {
  return `CASE WHEN types[${at}] <> 'DOUBLE' THEN nullif(replace(texts[${at}], chr(0), ''), '')
    WHEN isfinite(texts[${at}]::DOUBLE) THEN texts[${at}] || '${TYPED}' END`;
}

async function loadLines(db: Database, label: string, text: string): Promise<string> {
  const [table, path] = [db.newName(), db.path('records.jsonl')];
  // DuckDB would skip an empty line without counting it.
  await writeFile(path, text.replace(/\r\n?/g, '\n').replace(/^[ \t]*\n/gm, 'null\n'));
  const [[broken] = []] = await db.rows(`CREATE TABLE ${table} AS SELECT ordinality AS line, json
      FROM read_json_objects(${literal(path)}, format = 'newline_delimited', ignore_errors = true) WITH ORDINALITY;
    DELETE FROM ${table} WHERE json::VARCHAR = 'null'; SELECT min(line) FROM ${table} WHERE json IS NULL`);
  if (broken) throw new SkillError(422, `Line ${broken} of ${label} is not valid JSON. Fix that, or export it again.`);
  return table;
}

/** APIs often wrap their rows, as in { "data": [...], "next": null }. */
async function loadDocument(db: Database, label: string, text: string): Promise<string> {
  const table = db.newName();
  const wrapped = text.trimStart().startsWith('[') ? `{"": ${text}}` : text;
  const finding = `CREATE TABLE ${table}_lists AS SELECT key, value FROM json_each($1::JSON)
    WHERE type = 'ARRAY' AND (key = '' OR json_type(value, '$[0]') IN ('OBJECT', 'ARRAY'))`;
  await db.connection.run(finding, [wrapped]).catch((error) => {
    const [, place, cause] = /Malformed JSON (at byte \d+).*?: (.*?)\./.exec(error) ?? [];
    throw cause ? new SkillError(422, `${label} is not valid JSON: ${cause} ${place}. Export it again.`) : error;
  });
  const lists = await db.rows<[string]>(`SELECT key FROM ${table}_lists`);
  if (lists.length !== 1) {
    const found = lists.length > 0 ? `several lists (${listed(lists.flat())})` : 'no list of records';
    throw new SkillError(422, `${label} holds ${found}. Send one list, such as [{"region": "East", "revenue": 5}].`);
  }
  await db.rows(`CREATE TABLE ${table} AS SELECT unnest(range(1, len(items) + 1)) AS line, unnest(items) AS json
    FROM (SELECT json_extract(value, '$[*]') AS items FROM ${table}_lists)`);
  return table;
}

/** Nested objects become columns with dotted names. JavaScript would put a key such as "2026" first, hence `keys`. */
function leaves(structure: Record<string, never>, keys = Object.keys(structure)): string[][] {
  return keys.flatMap((key) => {
    const inner = structure[key];
    const isNested = typeof inner === 'object' && !Array.isArray(inner);
    return isNested ? leaves(inner).map((path) => [key, ...path]) : [[key]];
  });
}
