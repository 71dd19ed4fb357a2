import { defineSkill, file, z } from 'skillhand/skill';
import { filterOption, inDatabase, READS, readOptions, tableFile } from '../_shared/options.ts';
import { TABLE } from '../_shared/table-words.ts';
import { FONT_PACKAGE, MAX_POINTS, SHAPES } from './shapes.ts';

const input = z.object({
  table: tableFile('The table to chart.'),
  type: z.enum(Object.keys(SHAPES)).optional().describe('Default: line for days and months, otherwise bar.'),
  x: z.string().optional().describe('The column of categories or dates.'),
  y: z.string().optional().describe('The column of numbers. Leave it out to count rows.'),
  group: z.string().optional().describe('A column that splits the bars or lines into coloured series.'),
  aggregate: z
    .enum(['sum', 'average', 'count', 'min', 'max'])
    .optional()
    .describe('Default: sum, but average for percentages.'),
  period: z.enum(['day', 'month', 'quarter', 'year']).optional().describe('For dates. Default: to suit their span.'),
  title: z.string().max(120).optional(),
  filter: filterOption,
  ...readOptions.shape,
});

const output = z.object({
  chart: file('The chart, as a 16:9 PNG.'),
  values: z
    .array(z.record(z.string(), z.union([z.string(), z.number()])))
    .describe('What was plotted, by column name.'),
});

export type Input = z.output<typeof input>;
export type Output = z.input<typeof output>;

const TYPE = '(?:(?<type>bar|line|pie)[ -])?';
const MEASURE = '(?:it|them|(?:the )?(?:total |(?<aggregate>average|min|max|count)(?: of)? )?(?<y>[^,]+?))';
const BY =
  '(?:by|per|over|across) (?<x>[^,]+?)(?:(?: and by| and(?! \\S+ (?:it|them|me|this|the|to)\\b)|,? split by|,? grouped by) (?<group>[^,]+?))?';
const ONLY =
  '(?:,? (?:only for|for|where|only|in) (?!(?:me|us|this|the attached|\\S+\\.(?:csv|tsv|xls[xm]?|ods|jsonl?))\\b)(?<filter>.+?))?';
const SOURCE = '(?:from|in|for|using)';
const END = String.raw`(?:(?: for me| ${SOURCE} (?:${TABLE}|\S+))?(?:,? please)?[.?!]?\s*$|(?= ${SOURCE} (?:this|the attached)\b))`;
const DRAW = String.raw`\b(?:(?:make|draw|create|show|give)(?: me)? an? )?${TYPE}(?:chart|plot|graph|visuali[sz]e)`;
const OFTEN = '(?:the )?(?<x>month|quarter|year)ly';
const CHINESE_TYPE = '的?(?:(?<type>柱状|条形|折线|饼状?)图|图表|趋势图|图)';
const CHINESE_DRAW = '(?:画出?|绘制|生成|做)(?:一?[个张下])?';

export default defineSkill({
  ...READS,
  version: '1.0.0',
  display_name: 'Chart',
  description:
    'Draws a bar, line or pie chart from a CSV, Excel or JSON table, adding up or averaging one column by another, ' +
    'and returns a PNG and the plotted values. 根据表格画柱状图、折线图或饼图。',
  not_for: 'Figures without a picture (data_stats, data_query), diagrams, or editing images. 不用于流程图或图片处理。',
  keywords: [
    ...['chart', 'plot', 'graph', 'bar chart', 'line chart', 'pie chart', 'visualise', 'visualize', 'trend'],
    ...['图表', '画图', '柱状图', '折线图', '饼图', '可视化', '趋势'],
  ],
  patterns: [
    `^(?:please |can you )?(?:show |draw |chart |plot )?(?:me )?${MEASURE} ${BY}${ONLY} as an? ${TYPE}(?:chart|plot|graph)${END}`,
    `${DRAW} (?:of |showing )?${MEASURE} ${BY}${ONLY}${END}`,
    `^(?:please |can you )?(?:show |draw |chart |plot )?(?:me )?${OFTEN} ${MEASURE}${ONLY} as an? ${TYPE}(?:chart|plot|graph)${END}`,
    `${DRAW} (?:of |showing )?${OFTEN} ${MEASURE}${ONLY}${END}`,
    `^(?:what(?:'s| is| was) |show (?:me )?)?(?:the )?(?=total |average )${MEASURE} ${BY}${ONLY}${END}`,
    `^which (?<x>\\w+) (?:sold|made|earned|brought in) the (?:most|least|fewest) (?<y>\\w+)${ONLY}${END}`,
    `按照?(?<x>.+?)${CHINESE_DRAW}(?<y>.+?)${CHINESE_TYPE}`,
    `${CHINESE_DRAW}(?:各个?|每个)(?<x>.+?)的(?<y>.+?)${CHINESE_TYPE}`,
    String.raw`${DRAW} (?:of )?(?:${TABLE}|(?:this|it|the attached)\b)`,
  ],
  examples: [
    'chart revenue by region',
    'pie chart of units by product',
    'line chart of revenue by month and region',
    'plot average revenue by product for Q3',
    '按地区画出收入图表',
    '画出各产品的销量饼图',
  ],
  runbook:
    'It groups and adds up the rows itself, so pass the raw table. For a trend, set x to the date column. ' +
    'To narrow an earlier chart, repeat its arguments and set filter.',
  limits: `${READS.limits} At most ${MAX_POINTS} plotted values; the smallest of many categories are drawn as one.`,
  input,
  output,
  aliases: {
    table: ['file', 'data', 'csv'],
    type: ['chart_type', 'kind'],
    x: ['by', 'category', 'label'],
    y: ['value', 'measure'],
    group: ['series', 'color', 'split'],
    aggregate: ['agg', 'aggregation'],
    filter: ['where', 'only'],
  },
  effect: 'none',
  packages: [...READS.packages, 'vega', 'vega-lite', '@resvg/resvg-js', FONT_PACKAGE],
  ...inDatabase(async () => (await import('./chart.ts')).chart),
});
