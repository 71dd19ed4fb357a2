import type { Translate } from '../../language/line.ts';
import { costText, ERASED, type Spending, type Spent } from '../../operations/spending.ts';
import { who } from '../markup.ts';
import { fallbackText, type Rendered, section } from './blocks.ts';
import { placeName } from './schedules.ts';

const ROWS_SHOWN = 7;

export function renderSpending(t: Translate, { since, total, by_user, by_channel, by_day }: Spending): Rendered {
  const figures = ({ requests, prompt_tokens, completion_tokens, cost }: Spent): string => {
    const used = t('spending.figures', { requests, tokens: prompt_tokens + completion_tokens });
    return cost === null ? used : t('spending.withCost', { used, cost: costText(cost) });
  };
  const part = (title: string, rows: Record<string, Spent>, nameOf: (key: string) => string): string[] => {
    const lines = Object.entries(rows).map(
      ([key, spent]) => `${key === ERASED ? t('spending.erased') : nameOf(key)}  ${figures(spent)}`,
    );
    const more = lines.length > ROWS_SHOWN ? [t('spending.more', { count: lines.length - ROWS_SHOWN })] : [];
    return lines.length > 0 ? [[`*${title}*`, ...lines.slice(0, ROWS_SHOWN), ...more].join('\n')] : [];
  };
  const heading = t('spending.total', { since: since.slice(0, 10), figures: figures(total) });
  const parts = [
    ...part(t('spending.byUser'), by_user, who),
    ...part(t('spending.byChannel'), by_channel, (id) => placeName(t, id)),
    ...part(t('spending.byDay'), by_day, String),
  ];
  return { text: fallbackText(heading), blocks: [heading, ...parts].map((text) => section(text)) };
}
