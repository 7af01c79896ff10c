import { type ReactNode, useState } from 'react';
import { clip } from '../../../src/values/clip.js';
import { directionOf, revealOverrides } from '../model/direction.js';
import { formatNumber, formatValue } from '../model/format.js';

/** Text that a user or a model wrote. It reads in its own direction, and cannot reorder what is around it. */
export const Text = ({ text, className }: { text: string; className?: string }) => (
  <bdi className={className} dir={directionOf(text)}>
    {revealOverrides(text)}
  </bdi>
);

export const Problem = ({ children }: { children: string | undefined }) =>
  children && (
    <p className="notice bad" role="alert">
      <Text text={children} />
    </p>
  );

export const Status = ({ status }: { status: string }) => (
  <span className={`status ${status}`}>{status}</span>
);

export const Tag = ({ tone = '', children }: { tone?: string; children: ReactNode }) => (
  <span className={`tag ${tone}`}>{children}</span>
);

export const Bar = ({ share, tone = '' }: { share: number; tone?: string }) => (
  <span className={`bar ${tone}`}>
    <span style={{ width: `${100 * share}%` }} />
  </span>
);

export function Section({ name, tools, children }: { name: string; tools?: ReactNode; children: ReactNode }) {
  return (
    <section id={name} aria-label={name} tabIndex={-1}>
      <header>
        <h2>{name}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

interface ChoiceProps<Value> {
  label: string;
  options: (readonly [Value, ReactNode])[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function Choice<Value extends string | number>({
  label,
  options,
  value,
  onChange,
}: ChoiceProps<Value>) {
  return (
    <fieldset className="choice" aria-label={label}>
      {options.map(([option, text]) => (
        <button type="button" key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

interface FoldProps {
  summary: ReactNode;
  className?: string;
  startsOpen?: boolean;
  children: ReactNode;
}

/** Its body is not drawn until it is opened. */
export function Fold({ summary, className, startsOpen = false, children }: FoldProps) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details className={className} open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {open && children}
    </details>
  );
}

const SHOWN_CHARACTERS = 4000;

/** A ticket or an output may be megabytes long, so only its start is shown until the person asks for more. */
export function Value({ value, className }: { value: unknown; className?: string }) {
  const [whole, setWhole] = useState(false);
  const text = formatValue(value);
  const isCut = !whole && text.length > SHOWN_CHARACTERS;
  const shown = revealOverrides(isCut ? clip(text, SHOWN_CHARACTERS) : text);
  return (
    <pre className={className}>
      {typeof value === 'string' ? <Paragraphs text={shown} /> : shown}
      {isCut && (
        <button type="button" onClick={() => setWhole(true)}>
          Show all {formatNumber(text.length)} characters
        </button>
      )}
    </pre>
  );
}

/** Each paragraph has its own direction, as in a mail that quotes an English log. */
function Paragraphs({ text }: { text: string }) {
  const lines = text.split('\n');
  if (lines.every((line) => directionOf(line) === 'ltr')) return text;
  return [...lines.entries()].map(([place, line]) => (
    <span className="line" key={place} dir={directionOf(line)}>
      {line || '\n'}
    </span>
  ));
}

export function Lines({ lines }: { lines: readonly string[] }) {
  return (
    <ul className="lines">
      {[...new Set(lines)].map((line) => (
        <li key={line}>
          <Text text={line} />
        </li>
      ))}
    </ul>
  );
}
