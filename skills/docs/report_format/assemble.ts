import { type Call, SkillError } from 'skillhand/skill';
import { type Block, type Report, textOf } from './blocks.ts';
import { MAX_IMAGES_MB } from './limits.ts';
import { plainSpans, proseBlocks, proseSpans } from './prose.ts';
import type { ReportInput, SectionInput } from './report.ts';
import { formatCell, tableOf } from './rows.ts';
import { DAMAGED_IMAGE, dateIn, type Translate, wordingOf } from './wording.ts';

interface Assembled {
  report: Report;
  /** The headings of sections with no content, and the names of images that could not be shown. */
  empty: string[];
  damaged: string[];
}

export async function assemble(input: ReportInput, call: Call): Promise<Assembled> {
  const given: SectionInput[] = [{ text: input.summary, images: input.images }, ...present(input.sections)];
  const imageBytes = given.flatMap(({ images }) => present(images)).reduce((sum, image) => sum + image.size, 0);
  if (imageBytes > MAX_IMAGES_MB * 2 ** 20) {
    throw new SkillError(413, `The images are over the limit of ${MAX_IMAGES_MB} MB in all. Resize them first.`);
  }
  const { language, translate } = wordingOf(input);
  const title = translate(input.title);
  const sections: Block[][] = [];
  const empty: string[] = [];
  const damaged: string[] = [];
  for (const section of given) {
    const heading = translate(section.heading?.trim() ?? '');
    const { blocks, after } = writtenBlocks(section, title, translate);
    for (const file of present(section.images)) {
      const { loadImage } = await import('./images.ts');
      const image = await loadImage(file, input.format === 'html' || input.format === 'markdown', call);
      if (image) blocks.push({ kind: 'image', image });
      else damaged.push(file.name);
    }
    const content = [...blocks, ...after];
    if (heading && content.length === 0) empty.push(heading);
    else sections.push(heading ? [{ kind: 'heading', level: 2, spans: [{ text: heading }] }, ...content] : content);
  }

  const figures = present(input.figures)
    .map(({ label, value }) => ({ label: translate(label), value: formatCell(value, label, translate) }))
    .filter(({ value }) => value !== '');
  const subtitle = [input.subtitle, input.date && dateIn(language, input.date)].filter(Boolean).join(' · ');
  const lost = damaged.length > 0 ? [translate(DAMAGED_IMAGE) + damaged.join(', ')] : [];
  const caveats = [...lost, ...texts(input.caveats).map(translate)];
  return { report: { title, subtitle, language, caveats, figures, blocks: sections.flat() }, empty, damaged };
}

/** What goes before a section's images, and what goes after them. */
function writtenBlocks(
  section: SectionInput,
  title: string,
  translate: Translate,
): { blocks: Block[]; after: Block[] } {
  const prose = texts(section.text).flatMap((text) => proseBlocks(withoutTitle(text, title), section.heading ? 3 : 2));
  const items = texts(section.items).map((item): Block[] => [{ kind: 'paragraph', spans: proseSpans(item) }]);
  const list: Block[] = items.length > 0 ? [{ kind: 'list', items }] : [];
  return {
    blocks: [...prose, ...list, ...tableOf(present(section.rows), present(section.columns), translate)],
    after: texts(section.plain_text).map((text) => ({ kind: 'paragraph', spans: plainSpans(text.trim()) })),
  };
}

/** A whole Markdown document often starts with the title that the report already has. */
function withoutTitle(text: string, title: string): string {
  return text.replace(/^\s*# +(.+)/, (line, words: string) => (textOf(proseSpans(words)).trim() === title ? '' : line));
}

function texts(value: string | (string | null)[] | null | undefined): string[] {
  const given = present([value].flat()).filter((text) => text.trim() !== '');
  return given.map((text) => text.replace(/\r\n?/g, '\n'));
}

function present<T>(list: (T | null | undefined)[] | null | undefined): T[] {
  return (list ?? []).filter((value) => value !== null && value !== undefined);
}
