import { file, z } from 'skillhand/skill';

// A template hands over null for the output of a step that was skipped, so nearly everything here accepts it.
const cell = z.union([z.string(), z.number(), z.boolean()]).nullable();
const prose = z.union([z.string(), z.array(z.string().nullable())]).nullish();
const images = z.array(file('An image or chart.', ['png', 'jpg', 'jpeg', 'gif', 'webp', 'svg']).nullable()).nullish();

const section = z.object({
  heading: z.string().nullish(),
  text: prose.describe('Markdown, or several pieces of it.'),
  items: z.array(z.string().nullable()).nullish().describe('A bulleted list.'),
  rows: z.array(z.record(z.string(), cell).nullable()).nullish().describe('A table, as flat objects.'),
  columns: z.array(z.string()).nullish().describe('The keys of the rows to show, in order. Default: all.'),
  images,
  plain_text: prose.describe('Text to show exactly as it is, after the images.'),
});

export const reportInput = z.object({
  title: z.string().min(1).max(200),
  subtitle: z.string().nullish().describe('A line under the title, such as the period covered.'),
  date: z.iso.date().nullish().describe("Shown under the title, in the report's language."),
  summary: prose.describe('Markdown that opens the report. It may be the whole of it.'),
  caveats: prose.describe('What the report lacks or could not check. Shown before all else.'),
  figures: z
    .array(z.object({ label: z.string(), value: cell.optional() }))
    .nullish()
    .describe('Headline numbers, shown at the top.'),
  images: images.describe('Images that follow the summary.'),
  sections: z.array(section.nullable()).nullish(),
  format: z.enum(['html', 'markdown', 'pdf', 'docx']).default('html').describe('docx is Word.'),
  language: z
    .string()
    .regex(/^[a-z]{2,3}(-[A-Z]{2})?$/)
    .nullish()
    .describe('Such as zh. Default: that of the content.'),
  language_of: z.string().nullish().describe('The text to take the language from, in place of all the content.'),
  translations: z
    .record(z.string(), z.record(z.string(), z.string()))
    .nullish()
    .describe("A template's title, headings and labels by language, such as { zh: { Done: 已完成 } }."),
});

export type ReportInput = z.output<typeof reportInput>;
export type SectionInput = z.output<typeof section>;
export type Cell = z.output<typeof cell>;
