import { type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useId, useRef } from 'react';
import type { Action } from '../hooks/use-action.js';
import { directionOf } from '../model/direction.js';
import { Problem } from './parts.js';

interface FormProps {
  label: string;
  className?: string;
  action: Action;
  onSubmit(): Promise<unknown>;
  children: ReactNode;
}

/** Ctrl-Enter or Cmd-Enter submits it. What was typed stays when the server refuses it. */
export function Form({ label, className = '', action, onSubmit, children }: FormProps) {
  const submitByKey = ({ key, ctrlKey, metaKey, currentTarget }: KeyboardEvent<HTMLFormElement>) => {
    if (key === 'Enter' && (ctrlKey || metaKey))
      currentTarget.querySelector<HTMLElement>('[type=submit]')?.click();
  };
  return (
    <form
      className={`form ${className}`}
      aria-label={label}
      aria-busy={action.busy}
      onKeyDown={submitByKey}
      onSubmit={(event) => {
        event.preventDefault();
        void action.run(onSubmit);
      }}
    >
      {children}
      <Problem>{action.problem}</Problem>
    </form>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  value: string;
  onChange(value: string): void;
  /** Without it, the field has one line. */
  rows?: number;
  required?: boolean;
  /** Takes the focus when it appears. */
  focused?: boolean;
  code?: boolean;
}

export function Field({ label, hint, value, onChange, rows, required, focused, code }: FieldProps) {
  const id = useId();
  const control = useRef<HTMLInputElement & HTMLTextAreaElement>(null);
  useEffect(() => {
    // A dialog takes the focus when it opens, which is after this effect.
    if (focused) queueMicrotask(() => control.current?.focus());
  }, [focused]);
  const Control = rows ? 'textarea' : 'input';
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {hint && <span id={`${id}hint`}>{hint}</span>}
      <Control
        ref={control}
        id={id}
        className={code ? 'code' : undefined}
        style={rows ? { minHeight: `calc(${rows}lh + 14px)` } : undefined}
        aria-describedby={hint && `${id}hint`}
        dir={code ? 'ltr' : directionOf(value)}
        required={required}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </div>
  );
}

interface ButtonProps {
  /** Without it, the button submits its form. */
  onClick?(): void;
  look?: 'primary' | 'danger' | 'plain';
  disabled?: boolean;
  children: ReactNode;
}

/** It ignores the second click of a double click, which may land on the next question's button. */
export function Button({ onClick, look, disabled, children }: ButtonProps) {
  const click = (event: MouseEvent) => (event.detail > 1 ? event.preventDefault() : onClick?.());
  return (
    <button type={onClick ? 'button' : 'submit'} className={look} disabled={disabled} onClick={click}>
      {children}
    </button>
  );
}

interface PanelProps {
  label: string;
  heading: ReactNode;
  onClose(): void;
  children: ReactNode;
}

/** A dialog at the side of the page. Escape closes it, and the focus goes back to where it was. */
export function Panel({ label, heading, onClose, children }: PanelProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="panel" aria-label={label} onClose={onClose}>
      <header>
        {heading}
        <button
          type="button"
          className="plain close"
          aria-label="Close"
          onClick={() => dialog.current?.close()}
        >
          ×
        </button>
      </header>
      {children}
    </dialog>
  );
}

export const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
