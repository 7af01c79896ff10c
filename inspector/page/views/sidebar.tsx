import { useEffect, useRef, useState } from 'react';
import type { RunKey } from '../../../src/recall/knowledge.js';
import { type ShownRun, statusOfRun } from '../../status-of-run.js';
import { LISTED_RUNS, toFragment } from '../../viewer/protocol.js';
import { useKeys } from '../hooks/use-keys.js';
import { formatMoment } from '../model/format.js';
import { Status } from './parts.js';

const SHORTCUTS = [
  ['j k', 'Next or previous run'],
  ['← →', 'Step; with Shift, by phase'],
  ['p', 'Play or pause'],
  ['1 – 5', 'Go to a section'],
  ['/', 'Find a run'],
  ['t', 'Light or dark'],
];

const reveal = (link: HTMLElement | null) => void link?.scrollIntoView({ block: 'nearest' });

export function Sidebar({ runs, chosen }: { runs: ShownRun[]; chosen: RunKey | undefined }) {
  const [wanted, setWanted] = useState('');
  const search = useRef<HTMLInputElement>(null);
  const matching = runs.filter((run) =>
    `${run.title} ${run.team} ${run.runId} ${run.scope} ${statusOfRun(run)}`
      .toLowerCase()
      .includes(wanted.trim().toLowerCase()),
  );
  const at = matching.findIndex((run) => chosen && toFragment(run) === toFragment(chosen));
  const open = (run: ShownRun | undefined) => run && location.assign(toFragment(run));
  useKeys({
    j: () => open(matching[at + 1]),
    k: () => open(matching[at - 1]),
    '/': () => search.current?.focus(),
  });

  return (
    <aside>
      <header>
        <span className="lamp" />
        <strong>Signalbox</strong>
        <ThemeSwitch />
      </header>
      <input
        ref={search}
        type="search"
        aria-label="Find a run"
        placeholder="Find a run"
        value={wanted}
        onChange={({ target }) => setWanted(target.value)}
        onKeyDown={({ key, currentTarget }) => {
          if (key === 'Enter') open(matching[0]);
          if (key === 'Enter' || key === 'Escape') currentTarget.blur();
        }}
      />
      <nav aria-label="Runs">
        {matching.map((run, index) => (
          <a
            key={toFragment(run)}
            href={toFragment(run)}
            aria-current={index === at}
            ref={index === at ? reveal : undefined}
          >
            <span className="title">{run.title}</span>
            <span className="facts">
              <Status status={statusOfRun(run)} />
              <span className="team">{run.team}</span>
              <time>{formatMoment(run.createdAt)}</time>
            </span>
          </a>
        ))}
        {runs.length > 0 && matching.length === 0 && <p className="quiet">No run matches.</p>}
        {runs.length === LISTED_RUNS && (
          <p className="quiet">
            These are the newest {LISTED_RUNS}. <code>signalbox inspect RUN</code> opens any other.
          </p>
        )}
      </nav>
      <details>
        <summary>Keyboard</summary>
        {SHORTCUTS.map(([keys, does]) => (
          <p key={keys}>
            <kbd>{keys}</kbd> {does}
          </p>
        ))}
      </details>
    </aside>
  );
}

/** The page uses the system's theme until the person chooses one. */
function ThemeSwitch() {
  const [theme, setTheme] = useState<string>();
  useEffect(() => {
    if (theme) document.documentElement.dataset.theme = theme;
  }, [theme]);
  const flip = () => {
    const isDark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    setTheme(isDark ? 'light' : 'dark');
  };
  useKeys({ t: flip });
  return (
    <button type="button" className="plain" aria-label="Switch between light and dark" onClick={flip}>
      ◐
    </button>
  );
}
