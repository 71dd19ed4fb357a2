import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { BlockOf, Control, Field } from '../../fake-slack/block-kit.ts';
import { initialValue } from '../../fake-slack/initial-value.ts';
import { Text } from './mrkdwn.tsx';
import { type Session, titleOf, useSession } from './session.ts';

interface Props {
  element: Field | Exclude<Control, { type: 'button' }>;
  label: string;
  /** Its name in the surrounding form. */
  name?: string;
  onPick?(values: string[]): void;
}

export function InputBlock({ block, error }: { block: BlockOf<'input'>; error?: string }): JSX.Element {
  return (
    <div class="field" data-invalid={Boolean(error)}>
      <b>
        {block.label.text} {block.optional && <small>optional</small>}
      </b>
      <FieldView element={block.element} label={block.label.text} name={`field:${block.block_id}`} />
      {error && (
        <p class="error" role="alert">
          {error}
        </p>
      )}
      {block.hint && <small>{block.hint.text}</small>}
    </div>
  );
}

export function FieldView({ element, label, name, onPick }: Props): JSX.Element {
  const session = useSession();
  const [values, setValues] = useState(initialValue(element));
  const common = { name, 'aria-label': label };

  function pick(picked: string[]): void {
    // A menu of commands, unlike a choice, does not stay on what was picked.
    setValues(element.type === 'overflow' ? [] : picked);
    onPick?.(picked);
  }

  switch (element.type) {
    case 'file_input': {
      const accept = element.filetypes?.map((type) => `.${type}`).join(',');
      return <input {...common} type="file" accept={accept} multiple={element.max_files !== 1} />;
    }
    case 'checkboxes':
    case 'radio_buttons':
    case 'multi_static_select': {
      const isRadio = element.type === 'radio_buttons';
      const toggled = (value: string): string[] =>
        values.includes(value) ? values.filter((each) => each !== value) : [...values, value];
      return (
        <fieldset class="choices" aria-label={label}>
          {element.options.map(({ value, text }) => (
            <label key={value}>
              <input
                type={isRadio ? 'radio' : 'checkbox'}
                name={name}
                value={value}
                checked={values.includes(value)}
                onChange={() => pick(isRadio ? [value] : toggled(value))}
              />
              <Text of={text} />
            </label>
          ))}
        </fieldset>
      );
    }
    case 'static_select':
    case 'overflow':
    case 'users_select':
    case 'conversations_select':
      return (
        <select {...common} value={values[0] ?? ''} onChange={(event) => pick([event.currentTarget.value])}>
          <option value="" disabled={Boolean(onPick)}>
            {element.placeholder?.text ?? 'Choose…'}
          </option>
          {menuOf(element, session).map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      );
    case 'datepicker':
      return (
        <input {...common} type="date" value={values[0]} onChange={(event) => pick([event.currentTarget.value])} />
      );
    default: {
      const typed = { ...common, defaultValue: values[0], placeholder: element.placeholder?.text };
      if (element.multiline) return <textarea {...typed} rows={3} />;
      return (
        <input
          {...typed}
          type="text"
          autocomplete="off"
          inputMode={element.type === 'number_input' ? 'decimal' : 'text'}
        />
      );
    }
  }
}

function menuOf(element: Props['element'], session: Session): [value: string, text: string][] {
  if (element.type === 'static_select' || element.type === 'overflow') {
    return element.options.map(({ value, text }) => [value, text.text]);
  }
  if (element.type === 'users_select') return session.users.map(({ id, realName }) => [id, realName]);
  return session.channels.map((channel) => [channel.id, titleOf(channel, session)]);
}
