import { expect, test } from 'vitest';
import { unsetFileParameters } from '../../bot/catalog/arguments/assign-files.ts';
import { Registry } from '../../bot/catalog/registry/registry.ts';
import { loadTemplates } from '../../bot/catalog/templates/load-templates.ts';
import { allTools } from '../../bot/engine/rights/offered.ts';
import { builtinSkills } from '../../bot/homes/builtins.ts';
import { packageRoot } from '../../bot/package-root.ts';
import { createPlanner } from '../../bot/planner/create-planner.ts';
import { shortName } from '../../bot/planner/names.ts';
import { createRouter } from '../../bot/planner/router/create-router.ts';
import { mapFiles } from '../../bot/store/files/run-files.ts';
import { loadShippedSkills } from '../support/shipped-skills.ts';
import { briefOf, fileNamed } from './fixtures.ts';

// Every shipped skill and template is on, and none is called: some examples name a host.
const skills = [...(await loadShippedSkills()).skills, ...builtinSkills({})];
const registry = new Registry(
  skills.map((skill) => ({ ...skill, lacks: [] })),
  [],
);
const { templates } = await loadTemplates({ dir: packageRoot(), registry });
const tools = new Map(allTools({ registry, templates, problems: [] }).map((tool) => [tool.id, tool]));
const router = createRouter([...tools.values()]);

async function plan(text: string, attachments: string[]) {
  const shortlist = await router.shortlist({ text, attachments });
  return createPlanner(undefined)(briefOf(text, { tools, shortlist, files: attachments.map(fileNamed) }));
}

/** The files that an example names, or else one for each parameter that needs one or that "this" may stand for. */
function filesFor({ input }, text: string) {
  const parameters = unsetFileParameters(input, {});
  const required = parameters.filter((it) => it.required);
  const points = /\bth(is|ese)\b|这/.test(text) && !/[:：]/.test(text);
  const meant = required.length > 0 || !points ? required : parameters.slice(0, 1);
  const suitable = ({ name, accepts }) =>
    ['csv', 'png', 'pdf', 'md', 'bundle'].map((type) => `my-${name}.${type}`).find((it) => accepts(fileNamed(it)));
  return text.match(/\w+\.csv/g) ?? meant.map(suitable);
}

const examples = [...tools.values()].flatMap((tool) => (tool.examples ?? []).map((text) => [text, tool] as const));

test.each(examples)(
  'with no model, the example "%s" calls its own skill or says that it needs a model',
  async (text, tool) => {
    const round = await plan(text, filesFor(tool, text));
    if (round.nominations.length === 0) expect(String(round.question ?? round.failure)).toContain('needs a model');
    else expect(round.nominations).toMatchObject([{ tool: tool.id }]);
  },
);

const csv = ['sales.csv'];
const png = ['a.png'];
const pdf = ['a.pdf'];

test.each([
  ['summarise this', ['a.xlsx'], 'data_stats', { table: 'a.xlsx' }],
  ['upload this file to https://a.example/in', pdf, 'http_request', { method: 'POST', files: pdf }],
  ['write the weekly report', ['a.md', 'b.txt'], 'weekly_report', { notes: ['a.md', 'b.txt'] }],
  ['clean up this csv', csv, 'data_clean', { table: 'sales.csv' }],
  ['merge these csv files', [...csv, 'b.csv'], 'data_merge', { tables: ['sales.csv', 'b.csv'] }],
  ['make a report titled "Q3" as markdown', [], 'report_format', { title: 'Q3' }],
  ['Can you chart total revenue by region for me?', csv, 'data_chart', { y: 'revenue', x: 'region' }],
  ['make a pie chart of units by product from this spreadsheet', csv, 'data_chart', { type: 'pie', x: 'product' }],
  ['chart revenue by region in sales.csv', csv, 'data_chart', { x: 'region' }],
  ['chart revenue by region as a pie chart', csv, 'data_chart', { type: 'pie', x: 'region' }],
  ['summarize sales.csv where quarter = Q3', csv, 'data_stats', { filter: 'quarter = Q3' }],
  ['query this csv: select a, b from t where c and format=1 limit 2', csv, 'data_query', { format: 'csv' }],
  ['tidy this spreadsheet and remove duplicates', csv, 'data_clean', { duplicates: 'remove' }],
  ['combine these spreadsheets and remove duplicates by id', [...csv, 'b.csv'], 'data_merge', { key: ['id'] }],
  ['resize these to 800 wide as webp', png, 'image_batch_process', { width: 800, format: 'webp' }],
  ['convert these png files to jpg at quality 70', png, 'image_batch_process', { format: 'jpg', quality: 70 }],
  ['make 200x100 thumbnails', png, 'image_batch_process', { width: 200, height: 100 }],
  ['shrink to 640px', png, 'image_batch_process', { width: 640 }],
  ['resize to height 300px', png, 'image_batch_process', { height: 300 }],
  ['compress the images in this zip', ['a.zip'], 'image_batch_process', {}],
  ['read pages 2-4 of this pdf', pdf, 'pdf_extract', { first_page: 2, last_page: 4 }],
  ['read page 12 of a.pdf', pdf, 'pdf_extract', { first_page: 12, last_page: 12 }],
  ['读取 PDF 第 3 页', pdf, 'pdf_extract', { first_page: 3, last_page: 3 }],
  ['read reports/q3.pdf', [], 'file_read', { path: 'reports/q3.pdf' }],
  ['parse these notes:\n- a, and b\n- c', [], 'text_parse', { text: '- a, and b\n- c' }],
  ['zip a.png and a.pdf', [...png, ...pdf], 'compress_folder', { files: ['a.png', 'a.pdf'] }],
  ['POST https://example.com {"a": 1, "b": 2}', [], 'http_request', { body: '{"a": 1, "b": 2}' }],
])('"%s" runs at once', async (text, files, skill, input) => {
  const { nominations, question } = await plan(text, files);
  const calls = nominations.map((it) => [shortName(it.tool), mapFiles(it.input, ({ name }) => name)]);
  expect(calls, question).toMatchObject([[skill, input]]);
});

test.each([
  ['resize this', png],
  ['compress this', png],
  ['read this pdf from page 2', pdf],
  ['read from page 2 of this pdf', pdf],
  ['summarise q4.csv', csv],
  ['summarise this csv for IT and HR', csv],
  ['zip these for IT', csv],
  ['chart units by region and send it to Ann', csv],
  ['search the docs for leave, then tell Ann', []],
])('"%s" does not', async (text, files) => {
  expect((await plan(text, files)).nominations).toEqual([]);
});
