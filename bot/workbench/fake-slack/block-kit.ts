import { z } from 'zod';

/* The part of Block Kit that the fake accepts, with the limits of https://docs.slack.dev/reference/block-kit. */

const chars = (max: number): z.ZodString => z.string().min(1).max(max);

const textObject = (max: number): z.ZodType<TextObject> =>
  z.looseObject({ type: z.enum(['plain_text', 'mrkdwn']), text: chars(max) });

export const plainText = (max: number): z.ZodType<TextObject> =>
  z.looseObject({ type: z.literal('plain_text'), text: chars(max) });

export interface TextObject {
  type: 'plain_text' | 'mrkdwn';
  text: string;
  emoji?: boolean;
}

const option = z.looseObject({ text: textObject(75), value: chars(150), description: textObject(75).optional() });
const confirm = z.looseObject({
  title: plainText(100),
  text: textObject(300),
  confirm: plainText(30),
  deny: plainText(30),
  style: z.enum(['primary', 'danger']).optional(),
});
const interactive = {
  action_id: chars(255).optional(),
  placeholder: plainText(150).optional(),
  confirm: confirm.optional(),
};

const imageFields = {
  type: z.literal('image'),
  alt_text: chars(2000),
  image_url: chars(3000).optional(),
  slack_file: z.looseObject({ id: z.string().optional(), url: z.string().optional() }).optional(),
};
const imageElement = z.looseObject(imageFields);

const button = z.looseObject({
  ...interactive,
  type: z.literal('button'),
  text: plainText(75),
  value: chars(2000).optional(),
  url: chars(3000).optional(),
  style: z.enum(['primary', 'danger']).optional(),
});

const choices = {
  ...interactive,
  initial_option: option.optional(),
  initial_options: z.array(option).min(1).optional(),
};
const pickers = [
  z.looseObject({
    ...choices,
    type: z.enum(['static_select', 'multi_static_select']),
    options: z.array(option).min(1).max(100),
  }),
  z.looseObject({ ...choices, type: z.enum(['checkboxes', 'radio_buttons']), options: z.array(option).min(1).max(10) }),
  z.looseObject({ ...interactive, type: z.literal('datepicker'), initial_date: z.iso.date().optional() }),
  z.looseObject({ ...interactive, type: z.literal('users_select'), initial_user: z.string().optional() }),
  z.looseObject({
    ...interactive,
    type: z.literal('conversations_select'),
    initial_conversation: z.string().optional(),
  }),
] as const;

const overflow = z.looseObject({ ...interactive, type: z.literal('overflow'), options: z.array(option).min(1).max(5) });
const control = z.discriminatedUnion('type', [button, overflow, ...pickers]);

const typed = { ...interactive, initial_value: z.string().max(3000).optional() };
const field = z.discriminatedUnion('type', [
  ...pickers,
  z.looseObject({
    ...typed,
    type: z.enum(['plain_text_input', 'email_text_input', 'url_text_input']),
    multiline: z.boolean().optional(),
    max_length: z.number().min(1).max(3000).optional(),
  }),
  z.looseObject({
    ...typed,
    type: z.literal('number_input'),
    is_decimal_allowed: z.boolean(),
    min_value: z.string().optional(),
    max_value: z.string().optional(),
  }),
  z.looseObject({
    ...interactive,
    type: z.literal('file_input'),
    filetypes: z.array(z.string()).optional(),
    max_files: z.number().min(1).max(10).optional(),
  }),
]);

/** A node of a `rich_text` tree, or a table cell. */
export interface RichNode {
  type: string;
  elements?: RichNode[];
  text?: string;
  value?: number | string;
  url?: string;
  name?: string;
  range?: string;
  user_id?: string;
  channel_id?: string;
  usergroup_id?: string;
  style?: string | { bold?: boolean; italic?: boolean; strike?: boolean; code?: boolean };
}
const richNode: z.ZodType<RichNode> = z.lazy(() =>
  z.looseObject({ type: z.string(), text: z.string().min(1).optional(), elements: z.array(richNode).optional() }),
);

const id = { block_id: chars(255).optional() };
export const block = z.discriminatedUnion('type', [
  z
    .looseObject({
      ...id,
      type: z.literal('section'),
      text: textObject(3000).optional(),
      fields: z.array(textObject(2000)).min(1).max(10).optional(),
      expand: z.boolean().optional(),
      accessory: z.union([control, imageElement]).optional(),
    })
    .refine((section) => section.text ?? section.fields, 'a section needs text or fields'),
  z.looseObject({ ...id, type: z.literal('header'), text: plainText(150) }),
  z.looseObject({ ...id, type: z.literal('divider') }),
  z.looseObject({
    ...id,
    type: z.literal('context'),
    elements: z
      .array(z.union([textObject(3000), imageElement]))
      .min(1)
      .max(10),
  }),
  z.looseObject({ ...id, type: z.literal('actions'), elements: z.array(control).min(1).max(25) }),
  z
    .looseObject({ ...id, ...imageFields, title: plainText(2000).optional() })
    .refine((image) => image.image_url ?? image.slack_file, 'an image needs image_url or slack_file'),
  z.looseObject({ ...id, type: z.literal('markdown'), text: z.string().min(1) }),
  z.looseObject({ ...id, type: z.literal('rich_text'), elements: z.array(richNode) }),
  z.looseObject({
    ...id,
    type: z.literal('table'),
    rows: z.array(z.array(richNode).min(1).max(20)).min(1).max(100),
    column_settings: z
      .array(z.looseObject({ align: z.enum(['left', 'center', 'right']).optional() }).nullable())
      .max(20)
      .optional(),
  }),
  z.looseObject({
    ...id,
    type: z.literal('input'),
    label: plainText(2000),
    hint: plainText(2000).optional(),
    optional: z.boolean().optional(),
    element: field,
  }),
]);

export type Block = z.infer<typeof block>;
export type BlockOf<Type extends Block['type']> = Extract<Block, { type: Type }>;
export type Control = z.infer<typeof control>;
export type Field = z.infer<typeof field>;
export type Option = z.infer<typeof option>;
export type ImageElement = z.infer<typeof imageElement>;
