import type { DryRun, DryStep } from '../../engine/work/dry-run.ts';
import type { Translate } from '../../language/line.ts';
import { argumentLinesOf, factsOf, headingOf } from '../../operations/dry-run-words.ts';
import { shorten } from '../../shorten.ts';
import { code, codeBlock, plain } from '../markup.ts';
import { asManyAsFit, context, fallbackText, type Rendered, section } from './blocks.ts';

const MAX_STEPS_SHOWN = 40;
const STEPS_LIMIT = 10_000;

export function renderDryRun(t: Translate, dry: DryRun): Rendered {
  const heading = headingOf(dry).map(t.word).join('\n');
  const shown = asManyAsFit(
    dry.steps.slice(0, MAX_STEPS_SHOWN).map((step) => stepText(t, step)),
    STEPS_LIMIT,
  );
  const count = dry.steps.length - shown.length;
  return {
    text: fallbackText(heading),
    blocks: [
      section(plain(heading)),
      ...shown.map((text) => section(text)),
      ...(count > 0 ? [context(t('dry.more', { count }))] : []),
    ],
  };
}

function stepText(t: Translate, step: DryStep): string {
  const lines = argumentLinesOf(step).map((line) => shorten(line, 300));
  const title = [`*${plain(step.name)}* ${code(step.skill)}`, ...factsOf(step).map((fact) => plain(t.word(fact)))];
  return [title.join(' · '), ...(lines.length > 0 ? [codeBlock(shorten(lines.join('\n'), 1_500))] : [])].join('\n');
}
