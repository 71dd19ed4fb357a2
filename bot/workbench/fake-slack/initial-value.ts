import type { Control, Field } from './block-kit.ts';

/** What an element holds before anyone touches it. */
export function initialValue(element: Control | Field): string[] {
  switch (element.type) {
    case 'static_select':
    case 'multi_static_select':
    case 'radio_buttons':
    case 'checkboxes':
      return (element.initial_options ?? [element.initial_option]).flatMap((option) => option?.value ?? []);
    default: {
      const initial =
        element.initial_value ?? element.initial_date ?? element.initial_user ?? element.initial_conversation;
      return typeof initial === 'string' ? [initial] : [];
    }
  }
}
