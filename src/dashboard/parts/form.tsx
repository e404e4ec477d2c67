import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Params } from '../address.ts';

interface FormProps {
  readonly class: string;
  /** Gets the text of each named field, trimmed. */
  readonly onSubmit: (values: Params) => void;
  readonly children: ComponentChildren;
}

export function Form({ class: className, onSubmit, children }: FormProps): VNode {
  return (
    <form
      class={className}
      onSubmit={(event) => {
        event.preventDefault();
        const texts = [...new FormData(event.currentTarget)].flatMap(([name, value]) =>
          typeof value === 'string' ? [[name, value.trim()] as const] : [],
        );
        onSubmit(Object.fromEntries(texts));
      }}
    >
      {children}
    </form>
  );
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

interface TextInputProps {
  readonly name: string;
  readonly value?: string;
  readonly placeholder: string;
  readonly required?: boolean;
  /** For one that stands in no `Field`. */
  readonly 'aria-label'?: string;
  readonly pattern?: string;
}

/** It follows `value` when that changes, as on Back, and otherwise leaves what is being typed alone. */
export function TextInput({ value = '', ...rest }: TextInputProps): VNode {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (input.current) input.current.value = value;
  }, [value]);
  return <input ref={input} type="text" autocomplete="off" autocapitalize="off" spellcheck={false} {...rest} />;
}

interface ChoiceProps {
  readonly label: string;
  readonly value: string;
  readonly options: readonly (readonly [value: string, title: string])[];
  readonly onChange: (value: string) => void;
}

export function Choice({ label, value, options, onChange }: ChoiceProps): VNode {
  // A shared URL may name something that is no longer on offer.
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value] as const];
  return (
    <label class="choice">
      <span>{label}</span>
      <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        {all.map(([each, title]) => (
          <option key={each} value={each}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}

interface TickProps {
  readonly name?: string;
  readonly checked?: boolean;
  readonly onChange?: (checked: boolean) => void;
  readonly children: ComponentChildren;
}

export function Tick({ onChange, children, ...rest }: TickProps): VNode {
  return (
    <label class="tick">
      <input type="checkbox" onChange={({ currentTarget }) => onChange?.(currentTarget.checked)} {...rest} />
      <span>{children}</span>
    </label>
  );
}
