import { memo, useState } from 'react';
import type { Fate } from '../../../src/signals/signal.js';
import { detailOf, explainFate, formatDuration, formatNumber, formatPath, kindOf } from '../model/format.js';
import type { Run } from '../model/read-run.js';
import { Agreements, Disputes } from './disputes.js';
import { Choice, Lines, Section, Tag, Text } from './parts.js';

const FIRST_ROWS = 20;
const MORE_ROWS = 200;
const FILTERS = ['all', 'delivered', 'replaced', 'held', 'suppressed'] as const;

export const Signals = memo(({ run: { signals, conflicts, summary } }: { run: Run }) => {
  const [filter, setFilter] = useState<Fate | 'all'>('all');
  const [wanted, setWanted] = useState('');
  const phrase = wanted.trim().toLowerCase();
  const found = phrase ? signals.filter((routed) => searchedText(routed).includes(phrase)) : signals;
  const having = (fate: Fate | 'all') => found.filter((routed) => fate === 'all' || routed.fate === fate);
  const shown = having(filter);

  const tools = signals.length > 0 && (
    <>
      <input
        type="search"
        aria-label="Find a signal"
        placeholder="Find a signal"
        value={wanted}
        onChange={({ target }) => setWanted(target.value)}
      />
      <Choice
        label="Fate"
        value={filter}
        onChange={setFilter}
        options={FILTERS.map((fate) => [fate, `${fate} ${formatNumber(having(fate).length)}`])}
      />
    </>
  );
  return (
    <Section name="Signals" tools={tools}>
      <Disputes conflicts={conflicts} />
      <Agreements signals={signals} />
      {shown.length === 0 ? (
        <p className="quiet">{signals.length === 0 ? 'No signals have been sent.' : 'No signal matches.'}</p>
      ) : (
        <SignalTable signals={shown} start={summary.createdAt} />
      )}
    </Section>
  );
});

/** Every text of a signal at any depth, so that positions and their evidence are found too. */
function searchedText({ signal, path, recipients }: Run['signals'][number]): string {
  const textsOf = (value: unknown): unknown[] =>
    typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsOf) : [value];
  return textsOf([{ ...signal, id: '' }, path, recipients])
    .join(' ')
    .toLowerCase();
}

export function SignalTable({ signals, start }: { signals: Run['signals']; start: number }) {
  const [rows, setRows] = useState(FIRST_ROWS);
  return (
    <div className="card">
      <table>
        <thead>
          <tr>
            <th className="number">At</th>
            <th>Type</th>
            <th>From and to</th>
            <th className="wide">Summary</th>
            <th>Fate</th>
          </tr>
        </thead>
        <tbody>
          {signals.slice(0, rows).map((routed) => (
            <Row key={routed.seq} routed={routed} start={start} />
          ))}
        </tbody>
      </table>
      {signals.length > rows && (
        <button type="button" className="plain more" onClick={() => setRows(rows + MORE_ROWS)}>
          Show more: {formatNumber(signals.length - rows)} to go
        </button>
      )}
    </div>
  );
}

function Row({ routed, start }: { routed: Run['signals'][number]; start: number }) {
  const { signal, at, path, fate, recipients } = routed;
  const detail = detailOf(signal);
  const to = recipients.length > 3 ? `${recipients.length} specialists` : recipients.join(', ');
  return (
    <tr className={fate}>
      <td className="number quiet">{formatDuration(Math.max(0, at - start))}</td>
      <td>
        <span className={`signal ${kindOf(signal)}`}>{kindOf(signal)}</span>
      </td>
      <td title={recipients.join(', ')}>
        <Text text={path.length > 0 ? formatPath(path) : signal.from} />{' '}
        {to && (
          <span className="quiet">
            → <Text text={to} />
          </span>
        )}
      </td>
      <td className="wide last">
        {signal.topic && (
          <code>
            <Text text={signal.topic} />
          </code>
        )}{' '}
        {detail && (
          <Tag>
            <Text text={detail} />
          </Tag>
        )}{' '}
        <Text text={signal.summary} />
        {signal.evidence && <Lines lines={signal.evidence} />}
      </td>
      <td>
        {fate} <small>{explainFate(routed)}</small>
      </td>
    </tr>
  );
}
