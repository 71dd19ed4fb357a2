import type { KnownBlock } from '@slack/types';
import { describeSchema } from '../../catalog/arguments/describe-schema.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import type { Skill } from '../../catalog/registry/registry.ts';
import type { Template } from '../../catalog/templates/template.ts';
import type { Run } from '../../engine/record/run.ts';
import type { RunSummary } from '../../engine/record/run-index.ts';
import { choiceOf } from '../../engine/report/choice.ts';
import { BY_COMMAND } from '../../engine/rights/offered.ts';
import { permissionOf } from '../../engine/rights/rights.ts';
import { languageOfText } from '../../language/choose.ts';
import type { Translate } from '../../language/line.ts';
import { shorten } from '../../shorten.ts';
import { code, plain } from '../markup.ts';
import { button, context, fallbackText, plainMessage, type Rendered, section, sections } from './blocks.ts';
import { RUN_MARKS } from './receipt.ts';
import { renderTable } from './table.ts';
import { localTime } from './time.ts';

const MAX_TEMPLATES = 20;
const MAX_SKILLS = 45;

function firstSentence(text: string): string {
  return plain(shorten(text.split(/(?<=[.。])\s/)[0] ?? '', 140));
}

/** In the reader's language, if there is one. */
function exampleOf(t: Translate, examples: string[]): string | undefined {
  const example = examples.find((it) => languageOfText(it) === t.language) ?? examples[0];
  return example && `“${plain(shorten(example, 100))}”`;
}

function more(t: Translate, count: number, what: 'skills' | 'templates'): KnownBlock[] {
  return count > 0 ? [context(t('help.more', { count, what }))] : [];
}

export function renderTemplates(t: Translate, templates: Template[]): Rendered {
  if (templates.length === 0) return plainMessage(t('help.noTemplates'));
  const blocks = templates
    .slice(0, MAX_TEMPLATES)
    .map(({ name, description, examples }) =>
      section(
        [`*${plain(name)}*`, firstSentence(description), exampleOf(t, examples)].filter(Boolean).join('\n'),
        button(t('button.start'), 'start', { starts: { kind: 'template', name } }),
      ),
    );
  return {
    text: fallbackText(t('help.templates', { names: templates.map(({ name }) => name) })),
    blocks: [...blocks, ...more(t, templates.length - MAX_TEMPLATES, 'templates'), context(t('help.aboutTemplates'))],
  };
}

/** By domain, each with a request that it would answer. Those that only a command reaches are named at the end. */
export function renderSkills(t: Translate, skills: Skill[]): Rendered {
  const manifests = skills.map(({ manifest }) => manifest).sort((a, b) => a.id.localeCompare(b.id));
  const forAdmins = manifests.filter((it) => permissionOf(it) === 'admin');
  const askable = manifests.filter((it) => !forAdmins.includes(it) && !BY_COMMAND.includes(it.domain));
  const shown = spreadOverDomains(askable).sort((a, b) => a.id.localeCompare(b.id));
  const lines = shown.flatMap(({ id, domain, description, examples }, index) => [
    ...(shown[index - 1]?.domain === domain ? [] : [`${index > 0 ? '\n' : ''}*${plain(domain)}*`]),
    `${code(id)}  ${exampleOf(t, examples) ?? firstSentence(description)}`,
  ]);
  const adminNote = t('help.adminSkills', { skills: forAdmins.map(({ id }) => code(id)).join(' ') });
  const ids = [...askable, ...forAdmins].map(({ id }) => id);
  return {
    text: fallbackText(t('help.skills', { names: ids.length > 0 ? ids : t('help.noneUsable') })),
    blocks: [
      ...sections(lines.length > 0 ? lines : [t('help.noSkills')]),
      ...more(t, askable.length - shown.length, 'skills'),
      ...(forAdmins.length > 0 ? [context(adminNote)] : []),
      context(t('help.aboutSkills')),
    ],
  };
}

/** When not all fit, the domains take turns, so that a large one does not crowd out the rest. */
function spreadOverDomains(manifests: Manifest[]): Manifest[] {
  const counts = new Map<string, number>();
  const turns = manifests.map((manifest) => {
    const turn = counts.get(manifest.domain) ?? 0;
    counts.set(manifest.domain, turn + 1);
    return { manifest, turn };
  });
  turns.sort((a, b) => a.turn - b.turn);
  return turns.slice(0, MAX_SKILLS).map(({ manifest }) => manifest);
}

export function renderAbilities(
  t: Translate,
  { skills, templates }: { skills: Skill[]; templates: Template[] },
): Rendered {
  const [ofSkills, ofTemplates] = [renderSkills(t, skills), renderTemplates(t, templates)];
  const intro = section(t('help.intro'));
  const projects: KnownBlock[] = templates.length > 0 ? [{ type: 'divider' }, ...ofTemplates.blocks] : [];
  return {
    text: shorten(`${ofSkills.text}\n${ofTemplates.text}`, 3_800),
    blocks: [intro, ...ofSkills.blocks, ...projects],
  };
}

export function renderSkill(t: Translate, { manifest, lacks }: Skill): Rendered {
  const { id, version, description, effect, input, examples, limits } = manifest;
  const parameters = Object.entries(input.properties ?? {}).map(([name, field]) => {
    const need = input.required?.includes(name) ? '' : t('help.optional');
    return `• ${code(name)} (${plain(t.word(describeSchema(field)))}${need}) ${plain(field.description ?? '')}`;
  });
  const lines = [
    `*${plain(manifest.display_name)}* ${code(`${id}@${version}`)}`,
    `${plain(description)} ${t('effect.ofSkill', { effect, phrase: t(`effect.${effect}`) })}`,
    ...(lacks.length > 0 ? [t('help.off', { lacks: lacks.map(plain) })] : []),
    ...parameters,
    ...examples.slice(0, 3).map((example) => `“${plain(example)}”`),
  ];
  return {
    text: fallbackText(`${id}: ${description}`),
    blocks: [...sections(lines), ...(limits ? [context(plain(limits))] : [])],
  };
}

export function renderRuns(t: Translate, runs: RunSummary[]): Rendered {
  if (runs.length === 0) return plainMessage(t('run.noneYet'));
  const lines = runs.map(({ id, status, title, requested_at }) => {
    const [emoji, label] = [RUN_MARKS[status], t(`heading.${status}`)];
    return `${emoji} ${code(id)} ${plain(shorten(title, 60))} · ${label} · ${localTime(t, Date.parse(requested_at))}`;
  });
  return { text: fallbackText(runs.map(({ id, status }) => `${id} ${status}`).join('\n')), blocks: sections(lines) };
}

export function renderWhy(t: Translate, run: Run): Rendered {
  const { text: words, rows } = choiceOf(run);
  const text = t.word(words);
  return {
    text: fallbackText(text),
    blocks: [section(plain(text)), ...(rows.length > 0 ? renderTable(t, rows).blocks : [])],
  };
}
